"""Input past a limit is refused by name, and input within it is decided, in bounded room."""

import json
import re
import resource

import pytest
import shapes

MIB = 1 << 20
# Far above what any case needs, even unoptimised, and far below what a runaway would take.
CAPS = {resource.RLIMIT_CPU: 120, resource.RLIMIT_DATA: 2048 * MIB, resource.RLIMIT_STACK: MIB}


@pytest.fixture(scope="session")
def limit(root):
    header = (root / "grammar/support/input_limits.hpp").read_text().replace("'", "")
    found = re.findall(r" k(\w+) =\s+(?:std::size_t\{(\d+)\} << (\d+)|(\d+));", header)
    assert len(found) == header.count("constexpr")
    return {name: int(plain or int(base) << int(shift)) for name, base, shift, plain in found}


@pytest.fixture
def decide(gpolc, tmp_path):
    def impose_caps():
        for kind, most in CAPS.items():
            resource.setrlimit(kind, (most, most))

    def run(files, *options):
        shapes.write(files, tmp_path)
        return gpolc(*shapes.COMMAND, *options, cwd=tmp_path, preexec_fn=impose_caps)

    return run


def test_the_manual_gives_every_limit(root, limit):
    manual = (root / "docs/limits.md").read_text()
    rows = re.findall(r"(?m)^\|.*\| ([\d,]+)( MiB)? \| `k(\w+)` \|$", manual)
    documented = {name: int(n.replace(",", "")) * (MIB if unit else 1) for n, unit, name in rows}
    assert documented == limit


def test_every_limit_is_used(root, limit):
    parts = ("grammar", "compiler", "runtime", "tools")
    code = "".join(path.read_text() for part in parts for path in (root / part).rglob("*.cpp"))
    code += (root / "compiler/report_error.hpp").read_text()
    assert set(re.findall(r"limits::k(\w+)", code)) == set(limit)


# A limit, a shape, and a size that passes it; None for the limit plus one.
PAST = [
    ("FileBytes", shapes.comment_bytes, None),
    ("PolicyBytes", shapes.data_mebibytes, 65),
    ("Nesting", shapes.brackets, 100_000),
    ("Nesting", shapes.nested_whens, None),
    ("ExpressionDepth", shapes.or_chain, 20_000),
    ("ExpressionDepth", shapes.and_chain, None),
    ("ExpressionDepth", shapes.else_chain, 20_000),
    ("ExpressionDepth", shapes.let_chain, 5000),
    ("ExpressionDepth", shapes.imports_in_nested_whens, 30),
    ("NestedLoops", shapes.nested_loops, None),
    ("ImportDepth", shapes.import_chain, None),
    ("Imports", shapes.imports, 1100),
    ("InlinedSize", shapes.function_doubling, 60),
    ("InlinedSize", shapes.nested_quantifiers, 30),
    ("InlinedSize", shapes.import_doubling, 30),
    ("ListLength", shapes.list_entries, None),
    ("ListLength", shapes.table_rows, None),
    ("StringBytes", shapes.string_bytes, None),
    ("StringBytes", shapes.text_doubling, 60),
    ("StringBytes", shapes.request_text_doubling, 60),
    ("SyntaxErrors", shapes.syntax_errors, 5000),
    ("Errors", shapes.undeclared_names, 5000),
    ("Errors", shapes.undeclared_partitions, 2000),
    ("Digits", shapes.digits, None),
    ("UnitPower", shapes.unit_power, None),
    ("Hosts", shapes.hosts, 10**15),
    ("HostNameBytes", shapes.host_name_bytes, None),
    ("NodeClasses", shapes.node_classes, None),
    ("Candidates", shapes.partitions, None),
    ("Options", shapes.option_words, None),
    ("ScriptBytes", shapes.script_lines, 2 * MIB),
    ("Components", shapes.components, None),
    ("ListedNames", shapes.groups, 200_000),
    ("ListedNames", shapes.licences, 200_000),
    ("ListedNames", shapes.repeated_licences, 200_000),
    ("ListedNames", shapes.fact_entries, None),
    ("ListedNames", shapes.unknown_facts, 200_000),
    ("ArrayIndices", shapes.repeated_arrays, 5),
    ("LineBytes", shapes.line_bytes, None),
    ("ConstraintTerms", shapes.constraint_terms, None),
]


def label(value):
    return getattr(value, "__name__", None)


@pytest.mark.parametrize("name, shape, size", PAST, ids=label)
def test_past_a_limit_the_refusal_gives_its_figure(decide, limit, name, shape, size):
    result = decide(shape(size or limit[name] + 1))
    assert result.returncode in (0, 1, 2), result.stderr[-500:]
    assert '"verdict":"accept"' not in result.stdout
    said = re.findall(r"(?m)^(?:error| += help).*", result.stderr)
    for line in result.stdout.splitlines():
        said += [finding["message"] for finding in json.loads(line)["findings"]]
    figures = f"{limit[name]}|{limit[name] / MIB:g} MiB"
    assert re.search(rf"\b({figures})\b", "\n".join(said)), said[:3]


WITHIN = [
    (shapes.brackets, 99),
    (shapes.nested_whens, 98),
    (shapes.or_chain, 990),
    (shapes.and_chain, 990),
    (shapes.else_chain, 990),
    (shapes.let_chain, 490),
    (shapes.let_doubling, 200),
    (shapes.text_doubling, 19),
    (shapes.function_doubling, 8),
    (shapes.nested_quantifiers, 3),
    (shapes.nested_loops, 2),
    (shapes.import_chain, 32),
    (shapes.import_doubling, 8),
    (shapes.imports_in_nested_whens, 10),
    (shapes.edit_chain, 500),
    (shapes.digits, 30),
    (shapes.unit_power, 16),
    (shapes.host_name_bytes, 255),
    (shapes.option_words, 10_000),
    (shapes.components, 128),
    (shapes.groups, 4096),
    (shapes.licences, 4096),
    (shapes.facts, 4096),
    (shapes.fact_entries, 4096),
    (shapes.constraint_terms, 1000),
]


@pytest.mark.parametrize("engine", ["jit", "interp"])
@pytest.mark.parametrize("shape, size", WITHIN, ids=label)
def test_within_the_limits_a_job_is_decided_on_a_small_stack(decide, shape, size, engine):
    result = decide(shape(size), "--engine", engine)
    assert '"verdict":"accept"' in result.stdout, (result.stdout + result.stderr)[:500]


@pytest.mark.parametrize(
    "option, searched",
    [
        ("--exclude=m[1-100]", True),
        ("--exclude=m[1-50000]", False),
        ("--licenses=" + shapes.each(2000, "l@", ","), False),
    ],
    ids=["few hosts", "many hosts", "many licences"],
)
def test_a_heavy_request_gets_no_search_for_suggestions(gpolc, tmp_path, option, searched):
    rule = shapes.rule('job.cpus <= 2 or "free" in job.licenses')
    text = shapes.hosts(50_000)["policy.gpol"] + rule
    result = gpolc("eval", "-", "--format", "json", "--", "-c3", option, input=text)
    decision = json.loads(result.stdout)
    assert (decision["verdict"], bool(decision["suggestions"])) == ("reject", searched)


def test_the_importer_stops_at_its_limit_on_hosts(gpolc, limit):
    conf = "NodeName=n[1-1000]\nNodeSet=all Nodes=n[1-1000]\nPartitionName=p Nodes="
    conf += ",".join(["all"] * (limit["ImportedHosts"] // 1000 + 1))
    result = gpolc("import", "-", input=conf)
    assert result.returncode == 2
    assert f"limit of {limit['ImportedHosts']} names" in result.stderr


def test_the_language_server_stops_at_its_limits(gpolc, limit):
    header = gpolc("lsp", input="x" * (limit["EditorHeaderBytes"] + 1))
    assert f"longer than {limit['EditorHeaderBytes']} bytes" in header.stderr
    message = gpolc("lsp", input=f"Content-Length: {limit['EditorMessageBytes'] + 1}\r\n\r\n")
    assert f"limit of {limit['EditorMessageBytes'] // MIB} MiB" in message.stderr
