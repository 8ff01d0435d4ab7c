"""The 2F-85's driver. It moves the fingers when it starts, so nothing here is started again."""

from pathlib import Path

from ament_index_python import get_package_share_path
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription

MANAGER = "gripper_controller_manager"  # the UR's has the usual name
DESCRIPTION = "/gripper/robot_description"


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("driver", choices=["robotiq_85_driver", "ros2_control"]),
            DeclareLaunchArgument("port", description="the gripper's serial port"),
            OpaqueFunction(function=start),
        ]
    )


def start(context):
    driver, port = (context.launch_configurations[name] for name in ("driver", "port"))
    return ros2_control(port) if driver == "ros2_control" else robotiq_85_driver(port)


def robotiq_85_driver(port):
    return [
        Node(
            package="robotiq_85_driver",
            executable="robotiq_85_driver",
            parameters=[{"comport": ParameterValue(port, value_type=str)}],
            output="screen",
        )
    ]


def ros2_control(port):
    import xacro

    model = get_package_share_path("robotiq_description") / "urdf/robotiq_2f_85_gripper.urdf.xacro"
    urdf = xacro.process_file(str(model), mappings={"use_fake_hardware": "false", "com_port": port})
    controllers = str(Path(__file__).parents[1] / "config/gripper_controllers.yaml")
    return [
        Node(
            package="robot_state_publisher",
            executable="robot_state_publisher",
            namespace="gripper",
            parameters=[{"robot_description": ParameterValue(urdf.toxml(), value_type=str)}],
            # Its model stands alone at the origin, so its frames stay off TF.
            remappings=[("/tf", "tf"), ("/tf_static", "tf_static")],
        ),
        Node(
            package="controller_manager",
            executable="ros2_control_node",
            parameters=[controllers],
            remappings=[("controller_manager:__node", MANAGER), ("robot_description", DESCRIPTION)],
            output="screen",
        ),
        Node(
            package="controller_manager",
            executable="spawner",
            arguments=[
                *("gripper_state_broadcaster", "robotiq_gripper_controller"),
                *("--controller-manager", f"/{MANAGER}", "--param-file", controllers),
            ],
            output="screen",
        ),
    ]
