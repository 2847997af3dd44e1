import json
import resource
import subprocess

import pytest

from alertd.ingest import tables
from benchmarks.rig.basics import ALERTD

HEAD = "email: a@example.org\ninterests:\n"
LAUGHS = "k0: &a0 [x]\n" + "".join(f"k{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 15))
PAST_A_LIMIT = {
    "size": (HEAD + "# " + "x" * 1_000_000, "limit of 1,000,000 bytes"),
    "aliases": (LAUGHS, "100,000 values"),
    "loop": ("interests: &a [*a]", "20 levels"),
    "nesting": ("interests: " + "[" * 100_000, "20 levels"),
    "terms": (HEAD + f"- mentions: [{', '.join(f'w{n}' for n in range(20_001))}]", "at most 20,000 terms"),
    "term": (HEAD + "- mentions: " + "ab " * 100_000, "at most 200 characters"),
    "query": (HEAD + "- query: " + "rail " * 100_000, "at most 10,000 characters"),
    "brackets": (HEAD + "- query: " + "(a OR " * 1400 + "b" + ")" * 1400, "at most 30 levels"),
    "negations": (HEAD + "- query: rail " + "NOT " * 2400 + "model", "at most 30 levels"),
    "window": (HEAD + "- mentions: rail\nquiet_hours: " + "mon to " * 50_000, "is not a window"),
}  # fmt: skip


def capped(home, *arguments):
    """With 1 GB of memory and a minute of processor time for each process."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    return subprocess.run([*ALERTD, *arguments], cwd=home.folder, capture_output=True, text=True, preexec_fn=cap)


def test_a_profile_past_a_limit_is_refused_with_its_file_and_the_limit(home):
    for name, (text, _) in PAST_A_LIMIT.items():
        (home.folder / f"profiles/{name}.yaml").write_text(text)
    done = capped(home, "check")
    assert (done.returncode, len(done.stdout) < 5000) == (2, True)
    for name, (_, limit) in PAST_A_LIMIT.items():
        assert limit in next(line for line in done.stdout.splitlines() if f"{name}.yaml" in line), name


@pytest.mark.parametrize("name", ["long.txt", "long.jsonl", "huge.txt", "huge.srt"])
def test_a_text_past_a_limit_is_refused(home, name):
    text = "word " * (tables.LARGEST_TEXT // 5 + 1)
    with (home.folder / name).open("w") as file:
        file.write(json.dumps({"text": text}) if name.endswith("jsonl") else text)
        file.truncate(10**10 if name.startswith("huge") else None)
    done = capped(home, "replay", name)
    limit = "limit of 200 MB" if name.startswith("huge") else "at most 1,000,000 characters"
    assert (done.returncode, name in done.stderr, limit in done.stderr) == (1, True, True)
