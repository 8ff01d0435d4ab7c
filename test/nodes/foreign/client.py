"""Plain rclpy and zap_interfaces: nothing else of ZAP's can be imported."""

import sys

sys.modules.update(dict.fromkeys(["zap", "msgspec", "mujoco", "scipy", "trimesh"]))


def main():
    import rclpy
    from action_msgs.msg import GoalStatus
    from rclpy.action import ActionClient

    import zap_interfaces
    from zap_interfaces.action import PlanAssembly

    rclpy.init()
    node = rclpy.create_node("foreign")
    client = ActionClient(node, PlanAssembly, "/zap/plan_assembly")
    client.wait_for_server()

    def wait(future):
        rclpy.spin_until_future_complete(node, future)
        return future.result()

    def plan(source):
        handle = wait(client.send_goal_async(PlanAssembly.Goal(source=source)))
        return wait(handle.get_result_async())

    good, bad = plan("example:lamp"), plan("example:unknown")
    assert (good.status, bad.status) == (GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_ABORTED)
    print(zap_interfaces.__file__, good.result.plan.level, len(good.result.plan.steps))


main()
