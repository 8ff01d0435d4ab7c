"""Goals become rules, knowledge becomes hints, and no lie makes a plan wrong."""

import json
from dataclasses import replace

import pytest
from scripted_models import LIAR, known_rules, rule
from shapes import assemble, box, rod

from zap import check_plan, plan, read_plan
from zap.bench.goals import GOALS
from zap.bench.kits import kit
from zap.cli.main import main
from zap.deadline import Deadline
from zap.loose.glb import to_glb
from zap.options import Options
from zap.vlm.briefing import describe
from zap.vlm.knowledge import informed
from zap.vlm.parser import parse

MODEL = "openai:test"
BRACKET = kit("bracket")


@pytest.fixture
def planned(server, tmp_path):
    def run(assembly, **options):
        source, out = tmp_path / "kit.glb", tmp_path / "plan"
        source.write_bytes(to_glb(assembly))
        result = plan(source, Options(**{"model": MODEL, "images": False, **options}), out=out)
        assert not result.complete or check_plan(read_plan(out)).ok
        return result

    return run


def parsed(assembly, **options):
    return parse(assembly, Options(**{"model": MODEL, "images": False, **options}), Deadline())


def test_each_nut_follows_its_own_bolt(server, planned):
    server.script["goal"] = lambda _: {
        "rules": [
            rule("right_after", ["nut"], ["screw"], True),
            rule("before", ["nut"], ["plate"]),
        ],
        "beyond": ["wear gloves"],
    }
    result = planned(BRACKET, goal="each nut right after its bolt")
    order, notes = [step.part for step in result.steps], " ".join(result.notes)
    assert [order[order.index(f"bolt_{n}") + 1] for n in (1, 2)] == ["nut_1", "nut_2"]
    assert "goal as: each nut right after the screw that it touches; nut before plate." in notes
    assert 'The wish "nut before plate" is not met.' in notes
    assert 'The wish "wear gloves" is not met.' in notes


def test_with_right_answers_every_goal_of_the_bench_is_kept_or_reported(server, capsys):
    server.script["goal"] = known_rules
    assert main(["bench", "--model", MODEL]) == 0
    said, count = capsys.readouterr().out, len(GOALS)
    assert count >= 30
    assert f"understood: {count}/{count}. Kept or reported unmet: {count}/{count}." in said, said
    assert 0 < said.count("| reported unmet") < count / 3


def test_the_bench_tells_a_wrong_answer_from_a_right_one(server, capsys):
    server.script["goal"] = lambda _: {"rules": [rule("last", ["shade"])]}
    main(["bench", "--model", MODEL, "--only", "Put the bulb in last*"])
    assert "understood: 0/1. Kept or reported unmet: 0/1." in capsys.readouterr().out


def test_the_bench_scores_kinds_and_bought_units_with_names_hidden(server, capsys, tmp_path):
    (tmp_path / "bracket.glb").write_bytes(to_glb(BRACKET))
    labels = {"bracket.glb": {"bought": [["frame", "plate"], ["bolt_1", "nut_1"]]}}
    (tmp_path / "labels.json").write_text(json.dumps(labels))
    server.script = {
        "part": lambda data: {"kind": "screw" if len(data["parts"]) == 2 else "other"},
        "relations": lambda data: {
            "bought": [{"parts": [d["parts"][0] for d in data["dossiers"][-2:]], "reason": ""}]
        },
    }
    main(["bench", "--model", MODEL, "--products", str(tmp_path), "--only", "*.glb", "--no-images"])
    assert capsys.readouterr().out.split("| All")[1].replace("|", "").split() == [
        *("1/3", "2/2", "1/2", "1")
    ]
    assert not any(b"bolt_" in request.body for request in server.received)


@pytest.mark.parametrize("name", ["stool", "bracket"])
def test_a_model_that_lies_in_every_field_makes_no_plan_wrong(server, planned, name):
    honest = planned(kit(name), model=None)
    server.script = LIAR
    result = planned(kit(name), goal="anything")
    assert result.complete
    assert not result.assembly.done
    assert not any(each.accepted for each in result.assumptions)
    assert (result.status == "planned") == (not result.assumptions)
    assert not any("its bolt" in step.rationale for step in result.steps)
    kinds = {part.name: part.kind for part in honest.assembly.parts}
    assert all(p.kind != "screw" or kinds[p.name] == "screw" for p in result.assembly.parts)
    assert all(note.isprintable() for note in result.notes)


def test_calling_a_rod_a_screw_buys_it_no_fit(server, planned):
    solids = {"block": box(-20, 20, -20, 20, 0, 20) - rod(3.8, 5, 21), "peg": rod(5, 5, 40)}
    server.script = LIAR
    result = planned(assemble(solids))
    assert result.status != "planned"
    assert not any(each.holds for each in result.connections if each.kind != "declared")


def test_knowledge_becomes_hints_about_the_parts_that_touch(server):
    server.script = {
        "part": lambda data: {"soft": data["parts"] == ["plate"], "kind": "nut"},
        "relations": lambda _: {
            "bought": [{"parts": ["bolt_1", "nut_1"], "reason": "sold as a pair"}],
            "joints": [{"part": "nut_1", "to": "frame", "how": "welded"}],
        },
    }
    amended = informed(BRACKET, parsed(BRACKET), robot=False)
    assert {(hint.kind, *hint.parts) for hint in amended.hints} == {
        ("flex", "plate"),
        *(("bought", f"bolt_{n}", f"nut_{n}") for n in (1, 2)),
        *(("joint", f"nut_{n}", "frame") for n in (1, 2)),
    }
    assert {(hint.by, hint.accepted) for hint in amended.hints} == {("model", False)}
    assert [part.kind for part in amended.parts] == [part.kind for part in BRACKET.parts]


def test_a_model_fills_in_only_what_the_user_and_the_names_leave_open(server):
    server.script["part"] = lambda data: {"name": f"a {data['parts'][0]}", "material": "Steel"}
    frame, plate, *rest = BRACKET.parts
    unnamed = replace(BRACKET, parts=(replace(frame, label="Body12"), plate, *rest))
    manual = parsed(unnamed)
    parts = informed(unnamed, manual, robot=False).parts
    assert [(p.label, p.density) for p in parts[:2]] == [("a frame", 7850), ("plate", 7850)]
    weighed = replace(BRACKET, parts=(replace(frame, density=500), plate, *rest))
    assert informed(weighed, manual, robot=False).parts[1].density == 1000
    assert informed(unnamed, manual, robot=True).parts[1].density == 1000


@pytest.mark.parametrize(("reach", "said"), [(70, "may rest on them"), (10, "holds without them")])
def test_a_density_that_stability_rests_on_is_said(server, planned, reach, said):
    solids = {
        "table": box(-80, 0, -30, 30, 0, 40),
        "beam": box(-50, 45, -10, 10, 40, 43),
        "load": box(reach - 50, reach - 25, -10, 10, 43, 60),
    }
    materials = {"table": "wood", "beam": "copper", "load": "foam"}
    server.script["part"] = lambda data: {"material": materials[data["parts"][0]]}
    result = planned(assemble(solids), up=(0, 0, 1), base="table")
    assert (result.level, any(step.hold for step in result.steps)) == ("stable", False)
    assert any(said in note for note in result.notes), result.notes


def test_a_reason_is_printed_only_on_the_step_that_it_was_given_for(server, planned):
    def ranking(data):
        order = [p for p in ("foot_ring", "leg_1", "leg_2", "leg_3") if p in data["remaining"]]
        lasts = [data["placed"][-1], *order]
        heads = {"after": [], "stability": "", "function": ""}
        ranked = zip(order, lasts, strict=False)
        return {"ranking": [{"part": p, **heads, "precedence": f"follows {q}"} for p, q in ranked]}

    server.script["order"] = ranking
    result = planned(kit("stool"), base="seat", up=(0, 0, -1))
    before = ["seat", *(step.part for step in result.steps)]
    for step, last in zip(result.steps, before, strict=False):
        assert "follows" not in step.rationale or f"follows {last}." in step.rationale


def test_a_model_writes_titles_and_cautions(server, planned):
    server.script["words"] = lambda _: {
        "operations": [{"id": "1", "title": "Plug the stem in", "caution": "Mind\nthe wire."}]
    }
    first, second, *_ = planned(kit("lamp"), base="base", up=(0, 0, 1)).operations
    assert (first.title, first.caution) == ("Plug the stem in", "Mind the wire.")
    assert second.title
    assert not second.caution


@pytest.mark.parametrize("blind", [False, True])
def test_interfaces_are_chosen_by_what_they_mate_with(server, blind):
    panel = box(-60, 60, -40, 40, 0, 4)
    for k in range(30):
        panel -= rod(3.5, -1, 5).translate((10 * (k % 6) - 25, 10 * (k // 6) - 20, 0))
    solids = {}
    for k, (x, y) in enumerate([(-50, -30), (-50, 30), (50, -30), (50, 30)]):
        panel -= rod(1.6, -1, 5).translate((x, y, 0))
        solids[f"pin{k}"] = (rod(1.5, -4, 4) + rod(2.5, 4, 6)).translate((x, y, 0))
    manual = parsed(assemble({"panel": panel, **solids}), blind=blind)
    holes = [each for each in describe(manual.dossier("panel"))["interfaces"] if "diameter" in each]
    assert [(h["diameter"], h.get("count"), h.get("mates")) for h in holes] == [
        *[(3.2, None, ("pin0",))] * 4,
        (7.0, 30, None),
    ]
    nut = describe(parsed(BRACKET, blind=blind).dossier("nut_1"))["interfaces"]
    assert {each["id"].rstrip("0123456789") for each in nut} == {"hole", "flat"}


def test_only_the_blind_mode_hides_the_product(server, planned):
    for blind in (True, False):
        server.received.clear()
        planned(kit("lamp"), blind=blind, images=True)
        (whole,), order = server.about("relations"), server.about("order")[0]
        seen = bool(whole.images), "contacts" in whole.data, "contacts" in order.data
        assert seen == (not blind,) * 3
