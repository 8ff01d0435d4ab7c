// What rclcpp_action needs of a client's action type.
#include <rosidl_typesupport_cpp/action_type_support.hpp>
#include <zap_interfaces/action/plan_assembly.hpp>

int main()
{
  using Action = zap_interfaces::action::PlanAssembly;
  Action::Goal goal;
  const bool supported = rosidl_typesupport_cpp::get_action_type_support_handle<Action>();
  return supported && goal.cameras == Action::Goal::AUTO ? 0 : 1;
}
