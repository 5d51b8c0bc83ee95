import json
import re
import subprocess
import threading

import pytest

POLICY = """gpol 1
import std.gpus
cluster "example" { default_partition = "small-g" }
node "ampere" { count = 2, cores = 32, memory = 256 GB, gpus = { "a100": 2 } }
## For short jobs.
partition "small-g" { nodes = ["ampere"] }
unit SU
fact running: int = 0
## Cores for each GPU.
let share = 16 cores/gpu
fn twice(n: int) -> int = 2 * n
charge bill in SU = 1 SU * twice(facts.running)
rule fair { require job.cores <= share * job.gpus message "too many" }
"""


def position(text_before):
    lines = re.split("\r\n|\n", text_before)
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


class Client:
    def __init__(self, program, folder):
        self.process = subprocess.Popen(
            [program, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.folder = folder
        self.published = {}

    def write(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def read(self):
        length = int(self.process.stdout.readline().split(b":")[1])
        assert self.process.stdout.readline() == b"\r\n"
        message = json.loads(self.process.stdout.read(length))
        if "method" in message:
            self.published[message["params"]["uri"]] = message["params"]["diagnostics"]
        return message

    def notify(self, method, **params):
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode())

    def request(self, method, **params):
        message = {"jsonrpc": "2.0", "id": "r", "method": method, "params": params}
        self.write(json.dumps(message).encode())
        while "id" not in (answer := self.read()):
            pass
        assert answer["id"] == "r"
        return answer["result"] if "result" in answer else answer["error"]["code"]

    def uri(self, name="policy.gpol"):
        return (self.folder / name).as_uri()

    def open(self, text, name="policy.gpol"):
        document = {"uri": self.uri(name), "languageId": "gpol", "version": 1, "text": text}
        self.notify("textDocument/didOpen", textDocument=document)

    def diagnostics(self, name="policy.gpol"):
        self.request("$/anything")  # what is due is published before the answer
        return self.published[self.uri(name)]

    def errors(self, name="policy.gpol"):
        return [found for found in self.diagnostics(name) if found["severity"] == 1]

    def ask(self, method, text, name="policy.gpol"):
        """Asks at the `|` in the text."""
        self.open(text.replace("|", ""), name)
        return self.request(
            f"textDocument/{method}",
            textDocument={"uri": self.uri(name)}, position=position(text.split("|")[0]),
        )


@pytest.fixture
def fresh(build, tmp_path):
    folder = tmp_path / "a site é%"
    folder.mkdir()
    client = Client(build / "bin/gpolc", folder)
    watchdog = threading.Timer(120, client.process.kill)
    watchdog.start()
    yield client
    client.process.communicate()
    watchdog.cancel()


@pytest.fixture
def client(fresh):
    assert fresh.request("initialize", capabilities={})["capabilities"]["hoverProvider"]
    fresh.notify("initialized")
    return fresh


def test_the_life_cycle(fresh):
    assert fresh.request("shutdown") == -32002
    fresh.request("initialize", capabilities={})
    assert fresh.request("textDocument/rename") == -32601
    assert fresh.request("textDocument/hover") == -32602
    assert fresh.request("textDocument/hover", textDocument={"uri": "file:///not-open"}) == -32602
    fresh.notify("textDocument/didOpen")
    fresh.notify("$/cancelRequest", id=1)
    for body, code in [(b"{", -32700), (b"[]", -32600)]:
        fresh.write(body)
        assert fresh.read()["error"]["code"] == code
    assert fresh.request("shutdown") is None
    assert fresh.request("shutdown") == -32600
    fresh.notify("exit")
    assert fresh.process.wait() == 0


def test_exit_without_shutdown(client):
    client.notify("exit")
    assert client.process.wait() == 1


@pytest.mark.parametrize("text, cause", [
    ("hello\n\n", "Content-Length"), ("Content-Length: 99999999999\r\n\r\n", "limit"),
])
def test_broken_framing(gpolc, text, cause):
    result = gpolc("lsp", input=text)
    assert result.returncode == 2 and cause in result.stderr


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_diagnostics_follow_the_buffer_in_utf16(client, line_end):
    before = (POLICY + 'when job.user == "é𝄞" ').replace("\n", line_end)
    client.open(before + "&& true {}")
    [error] = client.errors()
    assert (error["code"], error["range"]["start"]) == ("E0108", position(before))
    assert error["range"]["end"] == position(before + "&&")
    assert "help: write `and`" in error["message"]
    document = {"uri": client.uri(), "version": 2}
    for text, codes in [(POLICY.replace("share *", "16 *"), ["E0204"]), (POLICY, [])]:
        changes = [{"text": text}]
        client.notify("textDocument/didChange", textDocument=document, contentChanges=changes)
        assert [error["code"] for error in client.errors()] == codes


def test_closing_clears_the_diagnostics(client):
    client.open("gpol 2")
    assert client.errors()
    client.notify("textDocument/didClose", textDocument={"uri": client.uri()})
    assert client.diagnostics() == []


def test_an_unsaved_buffer_is_checked(client):
    client.uri = lambda name="": "untitled:Untitled-1"
    client.open(POLICY + "let a = (")
    assert [error["code"] for error in client.errors()] == ["E0106"]


def test_a_file_is_checked_within_its_policy(client):
    (client.folder / "policy.gpol").write_text(POLICY)
    text = 'gpol 1\ntest "t" { submit "-G1" expect reject fa|ir }\n'
    place = client.ask("definition", text, "tests.gpol")
    assert place["uri"] == client.uri()
    assert place["range"]["start"] == position(POLICY[:POLICY.index("fair")])
    client.open(POLICY.replace("fair", "even"))
    assert "fair" in client.errors("tests.gpol")[0]["message"]


def test_an_error_in_an_import_is_shown(client):
    (client.folder / "more.gpol").write_text("gpol 1\nlet a =\n")
    client.open(POLICY + 'import "more.gpol"\n')
    [error] = client.errors()
    assert "more.gpol:2:" in error["message"]
    assert error["relatedInformation"][0]["location"]["uri"] == client.uri("more.gpol")
    assert client.ask("definition", POLICY + 'import "mo|re.gpol"')["uri"].endswith("/more.gpol")


@pytest.mark.parametrize("typed, offered, withheld", [
    ("|", "rule partition", "job require"),
    ("when job.|", "cores held user", "max_nodes job"),
    ("when job.held.c|", "cores gpus", "user"),
    ("when request.| {}", "max_nodes", "held"),
    ("when facts.|", "running", "share"),
    ("let a = sh|", "share twice job ceil if", "rule fair GB edited fewest_nodes"),
    ("let a =\n  |", "share", "rule"),
    ("let a = 4 |", "GB h cores SU", "share"),
    ("let a = 4G|", "GB", "share"),
    ("let a = 4 GB/|", "cpu", "share"),
    ("let a = 4 GB / |", "share", "cpu"),
    ("charge c in gpu*|", "h", "share"),
    ('when partition == "sm|', "small-g", "share"),
    ("when true {\n  set |", "time memory_per_cpu", "user"),
    ("when true {\n  add gres { \"a\": 1 }\n  |\n}", "set rule", "require"),
    ("rule r {\n  require true\n  |\n}", "message hint", "rule"),
    ('rule r { message "𝄞 {job.|', "cores", "rule"),
    ('rule r { message "for |', "", "small-g share"),
    ("rule r {\n  error |", "invalid_gres", "share"),
    ('node "n" { gpus = { "a100": 1 }, |', "cores hosts", "max_time rule"),
    ("exempt |", "fair", "share"),
    ('test "t" {\n  expect reject |', "fair", "share"),
    ('test "t" {\n  expect charges.|', "bill", "fair"),
    ("import std.|", "gpus", "internal.placement"),
    ("# job.|", "", "cores rule"),
])
def test_completion(client, typed, offered, withheld):
    labels = {item["label"] for item in client.ask("completion", POLICY + typed)}
    assert set(offered.split()) <= labels and not set(withheld.split()) & labels


def test_completion_replaces_what_was_typed_and_explains(client):
    items = client.ask("completion", POLICY + 'when partition == "small-|" {}')
    [item] = [item for item in items if item["label"] == "small-g"]
    assert item["textEdit"]["range"]["start"] == position(POLICY + 'when partition == "')
    assert (item["detail"], item["documentation"]) == ("partition", "For short jobs.")


def test_every_function_offered_exists(client, gpolc):
    items = client.ask("completion", POLICY + "let a = |")
    names = [item["label"] for item in items if item["kind"] == 3] + ["nonesuch"]
    calls = "".join(f"let v_{name} = {name}(x in [1]: x)\nlet w_{name} = {name}(1)\n"
                    for name in names)
    output = gpolc("check", "-", input=POLICY + calls).stdout
    unknown = set(re.findall(r"there is no function `(\w+)`", output))
    assert unknown - {"any", "all", "sum"} == {"nonesuch"}


@pytest.mark.parametrize("marked, shown", [
    ("<= sha|re", "share: cores/gpu\n\nCores for each GPU."),
    ("let sha|re", "share: cores/gpu\n\nCores for each GPU."),
    ("job.co|res", "job.cores: cores\n\n"),
    ('= "sma|ll-g"', "For short jobs."),
    ("2 * |n", "n: int"),
])
def test_hover(client, marked, shown):
    text = POLICY.replace(marked.replace("|", ""), marked)
    assert shown in client.ask("hover", text)["contents"]["value"]


@pytest.mark.parametrize("marked, declared", [
    ("<= sha|re", "share ="), ("* tw|ice", "twice(n"), ("facts.ru|nning", "running:"),
    ('["amp|ere"]', '"ampere" {'), ("1 S|U", "SU\n"), ('"a1|00"', "std.gpus"),
])
def test_definition(client, marked, declared):
    place = client.ask("definition", POLICY.replace(marked.replace("|", ""), marked))
    assert place["range"]["start"] == position(POLICY[:POLICY.index(declared)])


def test_import_slurm_leads_to_the_file_and_offers_its_names(client):
    conf = "NodeName=n1\nPartitionName=main Nodes=n1\n"
    (client.folder / "slurm.conf").write_text(conf)
    policy = 'gpol 1\nimport slurm "slurm.conf"\nwhen true { route all ["main"] }\n'
    for marked in ["slurm.c|onf", "ma|in"]:
        place = client.ask("definition", policy.replace(marked.replace("|", ""), marked))
        assert place["uri"] == client.uri("slurm.conf")
    for text, label in [(policy.replace("main", "|"), "main"), ("gpol 1\nimport |", "slurm")]:
        assert label in [item["label"] for item in client.ask("completion", text)]
    (client.folder / "slurm.conf").write_text(conf + "MaxArraySize=x\n")
    client.open(policy)
    [error] = client.errors()
    assert "slurm.conf:3: MaxArraySize=x" in error["message"]


def test_a_position_past_the_end_finds_nothing(client):
    client.open(POLICY)
    for line in (0, 2**31 - 1):
        place = {"textDocument": {"uri": client.uri()}, "position": {"line": line, "character": 99}}
        assert client.request("textDocument/hover", **place) is None


def test_formatting(client):
    [edit] = client.ask("formatting", 'gpol  1\nlet a="𝄞"|')
    assert edit["newText"] == 'gpol 1\nlet a = "𝄞"\n'
    assert edit["range"] == {"start": position(""), "end": position('\nlet a="𝄞"')}
    assert client.ask("formatting", "gpol 1\n|") == []
    assert client.ask("formatting", "gpol 1\nlet|") is None
