<!-- The nodes of BehaviorTree.CPP and Nav2 whose rules are built in.
     `format` is the only one that has the node, `children` their range, `first` a port's value in a new node, and
     `stand_in` what a node that needs ROS or a terminal does here. -->
<TreeNodesModel>
  <Control ID="Sequence" description="Runs children in order until one fails."/>
  <Control ID="Fallback" description="Runs children in order until one succeeds."/>
  <Control ID="ReactiveSequence" description="A sequence that starts from its first child each tick."/>
  <Control ID="ReactiveFallback" description="A fallback that starts from its first child each tick."/>
  <Control ID="SequenceWithMemory" format="4" description="A sequence that keeps its place through failure and halt."/>
  <Control ID="SequenceStar" format="3" description="A sequence that keeps its place through failure."/>
  <Control ID="AsyncSequence" format="4" description="A sequence that takes a tick for each child."/>
  <Control ID="AsyncFallback" format="4" description="A fallback that takes a tick for each child."/>
  <Control ID="Parallel" format="4" description="Runs all children until enough succeed or fail.">
    <input_port name="success_count" type="int" default="-1">How many must succeed; -1 is all.</input_port>
    <input_port name="failure_count" type="int" default="1">How many failed children fail it.</input_port>
  </Control>
  <Control ID="Parallel" format="3" description="Runs all children until enough succeed or fail.">
    <input_port name="success_threshold" type="int" default="-1" first="-1">How many must succeed; -1 is all.</input_port>
    <input_port name="failure_threshold" type="int" default="1">How many failed children fail it.</input_port>
  </Control>
  <Control ID="ParallelAll" format="4" description="Runs all children to their end.">
    <input_port name="max_failures" type="int" default="1">How many failed children fail it.</input_port>
  </Control>
  <Control ID="IfThenElse" children="2..3" description="Tests its first child once, then runs the second or third."/>
  <Control ID="WhileDoElse" children="2..3" description="Tests its first child each tick, and runs the second or third."/>
  <Control ID="TryCatch" format="4" children="2.." description="A sequence whose last child runs only after a failure. It then fails.">
    <input_port name="catch_on_halt" type="bool" default="false">The last child also runs when it is halted.</input_port>
  </Control>
  <Control ID="Switch2" children="3..3" description="Runs the child whose case matches, or else the last.">
    <input_port name="variable" type="string" first="{key}">The value to look for.</input_port>
    <input_port name="case_1" type="string" first="1">The value for child 1.</input_port>
    <input_port name="case_2" type="string" first="2">The value for child 2.</input_port>
  </Control>
  <Control ID="Switch3" children="4..4" description="Runs the child whose case matches, or else the last.">
    <input_port name="variable" type="string" first="{key}">The value to look for.</input_port>
    <input_port name="case_1" type="string" first="1">The value for child 1.</input_port>
    <input_port name="case_2" type="string" first="2">The value for child 2.</input_port>
    <input_port name="case_3" type="string" first="3">The value for child 3.</input_port>
  </Control>
  <Control ID="Switch4" children="5..5" description="Runs the child whose case matches, or else the last.">
    <input_port name="variable" type="string" first="{key}">The value to look for.</input_port>
    <input_port name="case_1" type="string" first="1">The value for child 1.</input_port>
    <input_port name="case_2" type="string" first="2">The value for child 2.</input_port>
    <input_port name="case_3" type="string" first="3">The value for child 3.</input_port>
    <input_port name="case_4" type="string" first="4">The value for child 4.</input_port>
  </Control>
  <Control ID="Switch5" children="6..6" description="Runs the child whose case matches, or else the last.">
    <input_port name="variable" type="string" first="{key}">The value to look for.</input_port>
    <input_port name="case_1" type="string" first="1">The value for child 1.</input_port>
    <input_port name="case_2" type="string" first="2">The value for child 2.</input_port>
    <input_port name="case_3" type="string" first="3">The value for child 3.</input_port>
    <input_port name="case_4" type="string" first="4">The value for child 4.</input_port>
    <input_port name="case_5" type="string" first="5">The value for child 5.</input_port>
  </Control>
  <Control ID="Switch6" children="7..7" description="Runs the child whose case matches, or else the last.">
    <input_port name="variable" type="string" first="{key}">The value to look for.</input_port>
    <input_port name="case_1" type="string" first="1">The value for child 1.</input_port>
    <input_port name="case_2" type="string" first="2">The value for child 2.</input_port>
    <input_port name="case_3" type="string" first="3">The value for child 3.</input_port>
    <input_port name="case_4" type="string" first="4">The value for child 4.</input_port>
    <input_port name="case_5" type="string" first="5">The value for child 5.</input_port>
    <input_port name="case_6" type="string" first="6">The value for child 6.</input_port>
  </Control>
  <Control ID="ManualSelector" format="3" stand_in="runs its first child" description="Asks at a terminal which child to run.">
    <input_port name="repeat_last_selection" type="bool" default="false">It asks only once.</input_port>
  </Control>
  <Decorator ID="Inverter" description="Swaps success and failure."/>
  <Decorator ID="ForceSuccess" description="Succeeds however its child ends."/>
  <Decorator ID="ForceFailure" description="Fails however its child ends."/>
  <Decorator ID="RetryUntilSuccessful" description="Starts its child again when it fails.">
    <input_port name="num_attempts" type="int" first="3">Attempts in all; -1 is no limit.</input_port>
  </Decorator>
  <Decorator ID="RetryUntilSuccesful" format="3" description="The older spelling of RetryUntilSuccessful.">
    <input_port name="num_attempts" type="int" first="3">Attempts in all; -1 is no limit.</input_port>
  </Decorator>
  <Decorator ID="Repeat" description="Starts its child again when it succeeds.">
    <input_port name="num_cycles" type="int" first="3">Turns in all; -1 is no limit.</input_port>
  </Decorator>
  <Decorator ID="KeepRunningUntilFailure" description="Keeps running until its child fails."/>
  <Decorator ID="Timeout" description="Halts its child and fails when time is up.">
    <input_port name="msec" type="unsigned" first="1000">Milliseconds; 0 is no limit.</input_port>
  </Decorator>
  <Decorator ID="Delay" description="Waits, then runs its child.">
    <input_port name="delay_msec" type="unsigned" first="1000">Milliseconds.</input_port>
  </Decorator>
  <Decorator ID="RunOnce" format="4" description="Runs its child to the end once.">
    <input_port name="then_skip" type="bool" default="true">Afterwards it is skipped; if false, it repeats the result.</input_port>
  </Decorator>
  <Decorator ID="Precondition" format="4" description="Starts its child only if a script is true.">
    <input_port name="if" type="script" first="true">The test.</input_port>
    <input_port name="else" type="NodeStatus" default="FAILURE">What it returns otherwise.</input_port>
  </Decorator>
  <Decorator ID="LoopInt" format="4" description="Runs its child once for each item of a queue.">
    <input_port name="queue" type="string" first="{queue}">Items with ; between them, or a key.</input_port>
    <input_port name="if_empty" type="NodeStatus" default="SUCCESS">What it returns at the end.</input_port>
    <output_port name="value" type="int">Gets each item.</output_port>
  </Decorator>
  <Decorator ID="LoopDouble" format="4" description="Runs its child once for each item of a queue.">
    <input_port name="queue" type="string" first="{queue}">Items with ; between them, or a key.</input_port>
    <input_port name="if_empty" type="NodeStatus" default="SUCCESS">What it returns at the end.</input_port>
    <output_port name="value" type="double">Gets each item.</output_port>
  </Decorator>
  <Decorator ID="LoopBool" format="4" description="Runs its child once for each item of a queue.">
    <input_port name="queue" type="string" first="{queue}">Items with ; between them, or a key.</input_port>
    <input_port name="if_empty" type="NodeStatus" default="SUCCESS">What it returns at the end.</input_port>
    <output_port name="value" type="bool">Gets each item.</output_port>
  </Decorator>
  <Decorator ID="LoopString" format="4" description="Runs its child once for each item of a queue.">
    <input_port name="queue" type="string" first="{queue}">Items with ; between them, or a key.</input_port>
    <input_port name="if_empty" type="NodeStatus" default="SUCCESS">What it returns at the end.</input_port>
    <output_port name="value" type="string">Gets each item.</output_port>
  </Decorator>
  <Decorator ID="SkipUnlessUpdated" format="4" description="Is skipped unless a key has been written since its last tick.">
    <input_port name="entry" type="key" first="{key}">The key to watch.</input_port>
  </Decorator>
  <Decorator ID="WaitValueUpdate" format="4" description="Waits until a key has been written, then runs its child.">
    <input_port name="entry" type="key" first="{key}">The key to watch.</input_port>
  </Decorator>
  <Decorator ID="BlackboardCheckInt" format="3" description="Runs its child while two values are equal.">
    <input_port name="value_A" type="string" first="{key}">One value.</input_port>
    <input_port name="value_B" type="string" first="0">The other.</input_port>
    <input_port name="return_on_mismatch" type="NodeStatus" default="FAILURE">What it returns otherwise.</input_port>
  </Decorator>
  <Decorator ID="BlackboardCheckDouble" format="3" description="Runs its child while two values are equal.">
    <input_port name="value_A" type="string" first="{key}">One value.</input_port>
    <input_port name="value_B" type="string" first="0">The other.</input_port>
    <input_port name="return_on_mismatch" type="NodeStatus" default="FAILURE">What it returns otherwise.</input_port>
  </Decorator>
  <Decorator ID="BlackboardCheckBool" format="3" description="Runs its child while two values are equal.">
    <input_port name="value_A" type="string" first="{key}">One value.</input_port>
    <input_port name="value_B" type="string" first="0">The other.</input_port>
    <input_port name="return_on_mismatch" type="NodeStatus" default="FAILURE">What it returns otherwise.</input_port>
  </Decorator>
  <Decorator ID="BlackboardCheckString" format="3" description="Runs its child while two values are equal.">
    <input_port name="value_A" type="string" first="{key}">One value.</input_port>
    <input_port name="value_B" type="string" first="0">The other.</input_port>
    <input_port name="return_on_mismatch" type="NodeStatus" default="FAILURE">What it returns otherwise.</input_port>
  </Decorator>
  <Action ID="AlwaysSuccess" description="Always succeeds."/>
  <Action ID="AlwaysFailure" description="Always fails."/>
  <Action ID="Script" format="4" description="Runs a script, and succeeds.">
    <input_port name="code" type="script" first="count := 0">Such as count := 0.</input_port>
  </Action>
  <Condition ID="ScriptCondition" format="4" description="Succeeds if a script is true.">
    <input_port name="code" type="script" first="true">Such as count &lt; 3.</input_port>
  </Condition>
  <Action ID="SetBlackboard" description="Writes a key.">
    <output_port name="output_key" type="key" first="key">The key to write.</output_port>
    <input_port name="value" type="string" first="0">Text, or another key.</input_port>
  </Action>
  <Action ID="UnsetBlackboard" format="4" description="Removes a key.">
    <input_port name="key" type="string" first="key">The name of the key.</input_port>
  </Action>
  <Action ID="Sleep" format="4" description="Runs for a while, then succeeds.">
    <input_port name="msec" type="unsigned" first="1000">Milliseconds.</input_port>
  </Action>
  <Action ID="WasEntryUpdated" format="4" description="Succeeds if a key has been written since its last tick.">
    <input_port name="entry" type="key" first="{key}">The key to watch.</input_port>
  </Action>
  <Control ID="PipelineSequence" nav2="true" description="A sequence that goes on ticking its earlier children."/>
  <Control ID="RecoveryNode" children="2..2" nav2="true" description="When its first child fails, runs the second and tries again.">
    <input_port name="number_of_retries" type="int" default="1">How often it recovers.</input_port>
  </Control>
  <Control ID="RoundRobin" nav2="true" description="Tries its children in turn, and starts behind the last that succeeded.">
    <input_port name="wrap_around" type="bool" default="false">After the last child it goes on with the first.</input_port>
  </Control>
  <Control ID="NonblockingSequence" nav2="true" description="Ticks all children each tick, until all succeed or one fails."/>
  <Control ID="PersistentSequence" nav2="true" description="A sequence that keeps its place in a key.">
    <inout_port name="current_child_idx" type="int" first="{place}">The key with the place.</inout_port>
  </Control>
  <Control ID="PauseResumeController" children="1..4" stand_in="is never paused" nav2="true" description="Runs its first child, and others when a service pauses it.">
    <input_port name="pause_service_name" type="string" default="">The service that pauses.</input_port>
    <input_port name="resume_service_name" type="string" default="">The service that resumes.</input_port>
  </Control>
  <Decorator ID="RateController" nav2="true" description="Ticks its child at a rate.">
    <input_port name="hz" type="double" default="10.0">Ticks a second.</input_port>
  </Decorator>
  <Decorator ID="SingleTrigger" nav2="true" description="Runs its child once each time that it starts."/>
  <Decorator ID="GoalUpdatedController" nav2="true" description="Ticks its child when the goal changes.">
    <input_port name="goal" default="{goal}">The goal to watch.</input_port>
    <input_port name="goals" default="{goals}">The goals to watch.</input_port>
  </Decorator>
  <Decorator ID="DistanceController" stand_in="ticks its child once a second" nav2="true" description="Ticks its child each time that the robot has moved on.">
    <input_port name="distance" type="double" default="1.0">In metres.</input_port>
    <input_port name="global_frame" type="string" default="">The frame of the map.</input_port>
    <input_port name="robot_base_frame" type="string" default="">The frame of the robot.</input_port>
  </Decorator>
  <Decorator ID="SpeedController" stand_in="ticks its child at `max_rate`" nav2="true" description="Ticks its child at a rate that follows the speed.">
    <input_port name="min_rate" type="double" default="0.1">Ticks a second at the lowest speed.</input_port>
    <input_port name="max_rate" type="double" default="1.0">Ticks a second at the highest speed.</input_port>
    <input_port name="min_speed" type="double" default="0.0">In metres a second.</input_port>
    <input_port name="max_speed" type="double" default="0.5">In metres a second.</input_port>
    <input_port name="goal" default="{goal}">The goal to watch.</input_port>
    <input_port name="goals" default="{goals}">The goals to watch.</input_port>
  </Decorator>
  <Decorator ID="GoalUpdater" stand_in="passes the input goals on unchanged" nav2="true" description="Gives its child the latest goal from a topic.">
    <input_port name="input_goal" default="">The first goal.</input_port>
    <input_port name="input_goals" default="">The first goals.</input_port>
    <output_port name="output_goal">Gets the latest goal.</output_port>
    <output_port name="output_goals">Gets the latest goals.</output_port>
  </Decorator>
  <Decorator ID="PathLongerOnApproach" stand_in="succeeds without ticking its child" nav2="true" description="Runs its child when a new path near the goal is much longer.">
    <input_port name="path" default="">The path to watch.</input_port>
    <input_port name="prox_len" type="double" default="3.0">How near the goal, in metres.</input_port>
    <input_port name="length_factor" type="double" default="2.0">How much longer.</input_port>
  </Decorator>
</TreeNodesModel>
