-- wide.gpol for job_submit/lua. It follows job_submit.lua and a list `wide` of the node classes.
-- Like gpol, it keeps the job off the classes where it would fit but break a rule, and quotes the
-- least and the most that it may cost on the others.

local breaks_rule = {
  ["too many cores for each GPU"] = true,
  ["too much memory for each GPU"] = true,
}

function slurm_job_submit(desc, partitions, uid)
  local job = read_job(desc)
  local default_memory = job.memory_per_node + job.memory_per_cpu + job.memory_per_gpu == 0
  if default_memory then job.memory_per_cpu = 2048 end
  local minutes = job.minutes > 0 and job.minutes or 120

  local excluded, least, most, refusal = {}, nil, nil, nil
  for i = 1, #wide do
    local charge, reason = charge_on(wide[i], job, minutes)
    if charge then
      least, most = min(least or charge, charge), max(most or charge, charge)
    else
      refusal = reason
      if breaks_rule[reason] then excluded[#excluded + 1] = wide[i].hosts end
    end
  end
  if not least then
    slurm.log_user(refusal)
    return slurm.ERROR
  end
  if #excluded > 0 then
    excluded[#excluded + 1] = desc.exc_nodes
    desc.exc_nodes = table.concat(excluded, ",")
  end
  if job.minutes == 0 then desc.time_limit = minutes end
  if default_memory then desc.min_mem_per_cpu = 2048 end
  desc.admin_comment = least .. " to " .. most
  return slurm.SUCCESS
end
