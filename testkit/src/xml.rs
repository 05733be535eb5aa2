//! What the tests of xml share.

use quick_xml::events::Event;

pub const RICH: &str = r#"<?xml version="1.0"?>
<!-- Patrols the yard. -->
<root BTCPP_format="4" main_tree_to_execute="Patrol">
  <!------->
  <BehaviorTree ID="Patrol" _description="every night">
    <Sequence name="round">
      <!-- Lights first. -->
      <Action lamp.level="0.50" ID="Light" state="{lamp.state}" label="a &lt; b &amp; &quot;c&quot;"/>
      <SubTree ID="Visit" place="gate" seen="{seen}" _autoremap="true"/>
      <Timeout msec="1500"><Listen _skipIf="seen == 'gate'" name="écouter"/></Timeout>
      <Shuffle seed="007"><AlwaysSuccess/><Script code="count := 1"/><!-- more to come --></Shuffle>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Visit"><SetBlackboard value="{place}" output_key="seen"/></BehaviorTree>
  <TreeNodesModel>
    <Action ID="Light"><inout_port name="state">on or off</inout_port><input_port name="lamp.level"/></Action>
    <Condition ID="Listen"/>
  </TreeNodesModel>
</root>
<!-- The end. -->
"#;

/// Elements with their attributes in order, comments and text, however they are spaced.
pub fn events(text: &str) -> Vec<String> {
    let (text, mut found) = (text.replace('\r', ""), Vec::new());
    let mut reader = quick_xml::Reader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    loop {
        let plain =
            |bytes: &[u8]| quick_xml::escape::unescape(str::from_utf8(bytes).unwrap()).unwrap().into_owned();
        match reader.read_event().unwrap() {
            Event::Start(start) => {
                found.push(plain(start.name().as_ref()));
                found.extend(
                    start
                        .attributes()
                        .map(Result::unwrap)
                        .map(|it| format!("{}={}", plain(it.key.as_ref()), plain(&it.value))),
                );
            }
            Event::End(_) => found.push("/".into()),
            Event::Comment(comment) => found.push(format!("<!--{}", String::from_utf8_lossy(&comment))),
            Event::Text(text) if !text.trim_ascii().is_empty() => found.push(plain(&text)),
            Event::Eof => return found,
            _ => {}
        }
    }
}
