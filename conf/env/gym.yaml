# @package _global_
# Any registered Gymnasium task, on the defaults of config.yaml.
env:
  _target_: rlx.envs.gym_task.GymTask
  id: ??? # such as CartPole-v1, or module:Id for your own
  kwargs: {} # for gymnasium.make, as in +env.kwargs.is_slippery=false
