<root BTCPP_format="4" main_tree_to_execute="Enter">
  <BehaviorTree ID="Enter">
    <Sequence>
      <RetryUntilSuccessful num_attempts="3"><OpenDoor force="{force}" gap="{gap}"/></RetryUntilSuccessful>
      <WalkThrough/>
    </Sequence>
  </BehaviorTree>
</root>
