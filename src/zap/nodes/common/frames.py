"""Static frames on TF."""

from collections.abc import Iterable

from geometry_msgs.msg import TransformStamped, Vector3
from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from zap.assembly.pose import Pose
from zap.nodes.common.base import LATCHED
from zap.nodes.convert import pose_to_msg, xyz

WORLD = "world"  # the cell frame


class StaticFrames:
    """Unlike tf2's broadcaster, it can give a frame a new pose."""

    def __init__(self, node: Node) -> None:
        self._clock = node.get_clock()
        self._publisher = node.create_publisher(TFMessage, "/tf_static", LATCHED)

    def publish(self, frames: Iterable[tuple[str, str, Pose]]) -> None:
        """Parent, child and pose of all the node's frames: late joiners get only one message."""
        transforms = []
        for parent, child, pose in frames:
            each = TransformStamped(child_frame_id=child)
            each.header.frame_id, each.header.stamp = parent, self._clock.now().to_msg()
            each.transform.translation = xyz(Vector3, pose[:3])
            each.transform.rotation = pose_to_msg(pose).orientation
            transforms.append(each)
        self._publisher.publish(TFMessage(transforms=transforms))
