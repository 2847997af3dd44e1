import json
import re
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from alertd.config import document, profiles, reference, settings
from alertd.config.naming import NamePattern, air_time
from alertd.config.profiles import Known
from alertd.config.times import When, Window
from alertd.records.errors import UsageError
from tests.builders import BERLIN, ROOT, at

HEAD = "email: a@example.org\ninterests:\n"


def read(text, known=None):
    source = document.read(Path("desk.yaml"), text)
    return profiles.interpret(source, known or Known(["World Radio"])), [str(problem) for problem in source.problems]


def test_terms_stay_as_typed():
    loaded, problems = read(HEAD + "- mentions: [007, NO, 1.10, 20:00, null]\n- mentions: Baku\n")
    assert not problems
    assert [interest.mentions for interest in loaded.interests] == [("007", "NO", "1.10", "20:00", "null"), ("Baku",)]


def test_every_mistake_is_reported_and_disables_only_its_interest():
    loaded, problems = read(
        HEAD
        + (
            "- mention: Baku\n- topics: [crmie]\n- mentions: Oslo\n  channels: Word Radio\n- mentions:"
            " Bern\ntimzone: UTC\n"
        )
    )
    assert [interest.name for interest in loaded.interests] == ["Bern"]
    assert problems == [
        "desk.yaml:3: mention: unknown key; did you mean mentions?",
        "desk.yaml:4: topics: there is no topic 'crmie'; did you mean crime?",
        "desk.yaml:6: channels: there is no channel 'Word Radio'; did you mean World Radio?",
        "desk.yaml:8: timzone: unknown key; did you mean timezone?",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- mentions: Baku\n  mentions: Oslo\n", "desk.yaml:4: mentions: given twice, first on line 3"),
        ("- mentions: Baku, Oslo\n", "for several, write [Baku, Oslo]"),
        ('- query: "high speed" AND rail\n', "inside single quotes"),
        ("- query: rail AND (\n", "a closing bracket is missing"),
        ("\t- mentions: Baku\n", "not tabs"),
        ("- name: Nothing\n", "asks for nothing"),
        ("- mentions: Baku\n  deliver: dayly 07:00\n", "is not one of instant"),
        ("- examples: nowhere.jsonl\n", "does not exist"),
    ],
)
def test_a_mistake_names_its_cause(text, message):
    assert message in read(HEAD + text)[1][0]


def test_a_profile_as_windows_saves_it(tmp_path):
    text = "\ufeffEmail: Desk <a@example.org>\nQuiet Hours: 22:00 – 7:00\nInterests:\n- Mentions:\xa0[Müller]\n\n-\n"
    (tmp_path / "desk.YML").write_bytes(text.replace("\n", "\r\n").encode())
    for backup in ("desk.yml~", ".desk.yml", "#desk.yml#", "desk.yml.bak"):
        (tmp_path / backup).write_text("{")
    (tmp_path / "broken.yaml").write_bytes("email: müller@example.org".encode("latin-1"))
    (loaded,), (problem,) = profiles.load(tmp_path, Known())
    assert (loaded.name, loaded.email, loaded.interests[0].mentions) == ("desk", "a@example.org", ("Müller",))
    assert "broken.yaml: not UTF-8" in str(problem)


def test_settings_report_all_at_once_and_paths_follow_the_file(tmp_path):
    path = tmp_path / "alertd.yaml"
    path.write_text("timezone: Berlin\nkeep: {video: 7}\nchannels:\n- name: A\n  url: file:///x\n- name: B\n")
    with pytest.raises(UsageError) as error:
        settings.load(path)
    assert [line.split(":")[1] for line in str(error.value).splitlines()] == ["1", "2", "5", "6"]
    assert "Europe/Berlin" in str(error.value)
    path.write_text("state: archive\n")
    assert settings.load(path).state == tmp_path / "archive"


@pytest.mark.parametrize(
    "text", ["mon-fri 07:00-19:30", "Mon–Fri 7:00 – 19:30", "Monday to Friday 7am-7:30pm", "weekdays 7.00-19.30"]
)
def test_windows_as_people_type_them(text):
    assert Window.parse(text) == Window(frozenset(range(5)), 420, 1170)


def test_a_window_crosses_midnight_and_clock_changes():
    late = Window.parse("sat,sun 23:30-00:30")
    assert [bool(late.ends(at(t), BERLIN)) for t in ("2025-03-15 00:10", "2025-03-16 00:10", "2025-03-17 00:10")] == [
        False,
        True,
        True,
    ]
    night = Window.parse("sun 02:00-02:45")
    assert night.ends(at("2025-10-26 02:10"), BERLIN) == at("2025-10-26 02:45") + 3600
    assert night.ends(at("2025-03-30 03:10"), BERLIN)


@given(*[st.sampled_from(["0:00", "0:01", "12am", "12pm", "7.30", "23:59", "24:00"])] * 2)
def test_a_window_lasts_for_more_than_nothing_and_at_most_a_day(start, stop):
    if stop.endswith("m") <= start.endswith("m"):
        assert 0 < Window.parse(f"{start}-{stop}").share <= 1


def test_a_daily_digest_comes_once_a_day_all_year():
    for text in ("daily 00:00", "daily 02:30"):
        moment, count = at("2024-12-31 23:00"), 0
        while (moment := When.parse(text).next_after(moment, BERLIN)) < at("2026-01-01 00:00"):
            count += 1
        assert count == 365
    assert When.parse("monthly 31 07:00").next_after(at("2025-02-01 00:00"), BERLIN) == at("2025-02-28 07:00")


@given(
    st.lists(
        st.sampled_from([*"-–,:7٣ ", "mon", "fri", "daily", "weekly", "monthly", "24", "00", "am", "to"]), max_size=12
    ).map("".join)
)
def test_schedule_parsers_give_a_schedule_or_a_message(text):
    for parse in (Window.parse, When.parse):
        try:
            parsed = parse(text)
        except ValueError as error:
            assert "is not" in str(error) or "needs" in str(error)
        else:
            assert parsed.share > 0 if isinstance(parsed, Window) else When.parse(str(parsed)) == parsed


def test_air_times_and_name_patterns():
    assert air_time("2025-3-14 7:05", BERLIN) == air_time("2025-03-14T06:05Z", BERLIN) == at("2025-03-14 07:05")
    with pytest.raises(ValueError, match="year first"):
        air_time("01/02/2024", BERLIN)
    assert NamePattern("{channel}_%Y%m%d-%H%M").read(Path("a/World_Radio_20250314-0705.mp3"), BERLIN) == (
        "World_Radio",
        at("2025-03-14 07:05"),
    )


def examples_in_the_docs():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        yield from re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S)
    for pattern in ("profiles/*.yaml", "examples/profiles/*.yaml", "alertd/config/samples/*.yaml", "systemd/*.yaml"):
        for path in ROOT.glob(pattern):
            yield path.read_text()
    for path in ROOT.glob("alertd/config/samples/*.yaml"):  # with the commented lines in force
        yield re.sub(r"(?m)^# (?= *(- )?[a-z_]+:)", "", path.read_text())


@pytest.mark.parametrize("text", [*examples_in_the_docs()], ids=lambda text: text[:25])
def test_every_example_loads_and_fits_the_json_schema(text, tmp_path):
    (tmp_path / "examples").mkdir()
    (tmp_path / "examples/vaccines.jsonl").touch()
    source, kind = document.read(tmp_path / "example.yaml", text), "profile" if "interests:" in text else "settings"
    assert profiles.interpret(source, Known()) if kind == "profile" else settings.interpret(source)
    assert not source.problems
    jsonschema.validate(json.loads(json.dumps(YAML(typ="safe", pure=True).load(text))), reference.json_schema(kind))


def test_the_reference_is_current():
    assert all(reference.markdown(kind) in (ROOT / "docs/reference.md").read_text() for kind in ("settings", "profile"))
