"""The whole graph. With no arguments: the simulated cell, an example and RViz."""

from launch.actions import DeclareLaunchArgument, ExecuteProcess, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from launch import LaunchDescription
from zap.nodes.graph import ARGUMENTS, MISCONFIGURED, NAMESPACE, describe


def generate_launch_description():
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=text, choices=choices)
        for name, (text, default, choices) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])


def start(context):
    graph = describe({name: context.launch_configurations[name] for name in ARGUMENTS})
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
    if graph.rviz:
        actions.append(ExecuteProcess(cmd=list(graph.rviz), additional_env=graph.environment))
    return actions


def stop_if_misconfigured(event, context):
    if event.returncode == MISCONFIGURED and not context.is_shutdown:
        return Shutdown(reason=f"{event.process_name} cannot start")
    return None
