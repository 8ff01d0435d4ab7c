"""The plan action keeps rules, and can accept a conditional plan."""

from zap import Wish


def test_a_goal_is_steered_and_accepted(zap):
    rules = [Wish("right_after", "kind:nut", "kind:screw"), Wish("last", "housing", soft=True)]
    result = zap.plan(source="example:turntable", rules=rules, accept=True)
    assert (result.error_msg, result.plan.status) == ("", "planned")
    assert [each.accepted for each in result.plan.assumptions] == [True]
    order = [step.part for step in result.plan.steps]
    assert order[order.index("bolt~1") + 1] == "nut~1"
    assert any('"housing last" cannot be kept' in note for note in result.plan.notes)
    assert {tool.part for step in result.plan.steps for tool in step.tool} >= {"insert~1"}
