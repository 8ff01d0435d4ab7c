"""A node that asks for a plan and logs it. Start the graph first."""

import rclpy
from rclpy.node import Node

from zap.nodes.client import Client


class Foreman(Node):
    def plan(self):
        with Client() as zap:
            result = zap.plan(source="example:lamp", on_feedback=self.show)
        if result.error_code:
            self.get_logger().error(result.error_msg)
        for step in result.plan.steps:
            self.get_logger().info(f"{step.part}: {step.rationale}")

    def show(self, feedback):
        for rejection in feedback.verdict.rejection:
            self.get_logger().info(f"Not yet: {rejection.reason}")


if __name__ == "__main__":
    rclpy.init()
    Foreman("foreman").plan()
    rclpy.shutdown()
