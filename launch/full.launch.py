"""The whole graph. With no arguments: the simulated cell, an example and RViz."""

import json
import subprocess
from pathlib import Path

from ament_index_python import get_package_prefix
from launch.actions import DeclareLaunchArgument, ExecuteProcess, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from launch import LaunchDescription
from zap.errors import InputError
from zap.nodes.bringup.graph import ARGUMENTS, DRIVER_GRACE, MISCONFIGURED, NAMESPACE, describe


def generate_launch_description():
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=text, choices=choices)
        for name, (text, default, choices) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])


def start(context):
    arguments = {name: context.launch_configurations[name] for name in ARGUMENTS}
    graph = describe(arguments)
    drivers = driver_commands(arguments) if "moveit" in graph.nodes else {}
    actions = [LogInfo(msg=note) for note in graph.notes]
    actions += [
        Node(
            package="zap_bringup",
            executable="zap_node",
            name=name,
            exec_name=name,
            namespace=NAMESPACE,
            arguments=[name],
            ros_arguments=list(graph.ros_arguments),
            additional_env=graph.environment,
            output="screen",
            respawn=True,
            respawn_delay=0.5,
            on_exit=stop_if_misconfigured,
        )
        for name in graph.nodes
    ]
    actions += [  # never respawned: a driver's start may move things
        ExecuteProcess(
            cmd=command,
            name=name,
            additional_env=graph.environment,
            output="screen",
            sigterm_timeout=str(DRIVER_GRACE),
        )
        for name, command in drivers.items()
    ]
    if graph.rviz:
        actions.append(ExecuteProcess(cmd=list(graph.rviz), additional_env=graph.environment))
    return actions


def driver_commands(arguments):
    """Reading the cell file needs ZAP's own Python, which need not be that of `ros2`."""
    program = Path(get_package_prefix("zap_bringup"), "lib/zap_bringup/zap_node")
    command = [program, "drivers", json.dumps(arguments)]
    answer = subprocess.run(command, capture_output=True, text=True)
    if answer.returncode:
        raise InputError(answer.stderr.strip())
    return json.loads(answer.stdout)


def stop_if_misconfigured(event, context):
    if event.returncode == MISCONFIGURED and not context.is_shutdown:
        return Shutdown(reason=f"{event.process_name} cannot start")
    return None
