#include "readers/submission.hpp"

#include "readers/pbs/reader.hpp"
#include "readers/sge/reader.hpp"
#include "readers/slurm/options/reader.hpp"
#include "request/problems.hpp"
#include "support/input_limits.hpp"

namespace gpol::readers {

void read(const Submission& submission, Request& request) {
  request.clear();
  request.slurm = submission.site_options.slurm;
  request.dialect = submission.dialect;
  request.set_number(Field::array_tasks, 1);
  request.set_number(Field::interactive, submission.interactive ? 1 : 0);
  if (submission.argv.size() > limits::kOptions) {
    request.problems.push_back(too_large("option words", limits::kOptions));
  } else if (submission.script && submission.script->size() > limits::kScriptBytes) {
    request.problems.push_back(too_large("bytes in a script", limits::kScriptBytes));
  } else if (submission.dialect == &Dialect::kSlurm) {
    slurm::read(submission, request);
  } else if (submission.dialect == &Dialect::kPbs) {
    pbs::read(submission, request);
  } else {
    sge::read(submission, request);
  }
}

}  // namespace gpol::readers
