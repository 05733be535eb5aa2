//! What signatures cannot hold: the values of constants, and how a program that is written by hand runs.

use arbitree::agent::Value;
use arbitree_core::{
    Call, Effects, Engine, Failed, Fixed, Kind, Leaves, Mode, Moment, Next, Node, NodeIndex, NodeState,
    OptionSettings, Policy, Program, Setting, Span, Status, Untraced, random,
};

/// Behaviors propose their own index, the verifier rejects 1, and actions run without a command.
#[derive(Default)]
struct Numbered(Effects<NodeIndex, Value, Fixed<8>>);

impl Leaves for Numbered {
    type Command = NodeIndex;
    type Value = Value;
    type Storage = Fixed<8>;

    fn effects(&mut self) -> &mut Effects<NodeIndex, Value, Fixed<8>> {
        &mut self.0
    }
    fn applicable(&mut self, _: NodeIndex) -> Result<bool, Failed> {
        Ok(true)
    }
    fn committed(&mut self, _: NodeIndex) -> Result<bool, Failed> {
        Ok(false)
    }
    fn gain_control(&mut self, _: NodeIndex) -> Result<(), Failed> {
        Ok(())
    }
    fn lose_control(&mut self, _: NodeIndex) -> Result<(), Failed> {
        Ok(())
    }
    fn command(&mut self, node: NodeIndex) -> Result<(), Failed> {
        self.0.commands.emit(node).map_err(|_| Failed)
    }
    fn verify(&mut self, _: NodeIndex, command: &NodeIndex) -> Result<bool, Failed> {
        Ok(*command != 1)
    }
    fn cost(&mut self, _: NodeIndex, _: Option<&NodeIndex>, _: bool) -> Result<f64, Failed> {
        Err(Failed)
    }
    fn check(&mut self, _: NodeIndex) -> Result<bool, Failed> {
        Err(Failed)
    }
    fn tick(&mut self, _: NodeIndex) -> Result<Status, Failed> {
        Ok(Status::Running)
    }
    fn halt(&mut self, _: NodeIndex) -> Result<(), Failed> {
        Ok(())
    }
    fn next(&mut self, _: NodeIndex, _: Option<(usize, Status)>) -> Result<Next, Failed> {
        Err(Failed)
    }
}

/// The commands of each of `ticks` ticks of an arbitrator with a verifier, whose options weigh 0.3 times their index.
fn commands(policy: Policy, options: &[Kind], ticks: u64) -> Vec<Vec<NodeIndex>> {
    let end = options.len() as NodeIndex + 1;
    let node = |kind, parent, end, option| Node { kind, mode: Mode::Normal, parent, end, option, stream: 7 };
    let mut nodes =
        vec![node(Kind::Arbitrator { policy, verifiers: Span { start: 0, end: 1 } }, 0, end, None)];
    for (index, &kind) in (1..).zip(options) {
        let weight = Setting::Fixed(0.3 * f64::from(index));
        let settings =
            OptionSettings { interruptible: true, last_resort: false, weight, when: None, estimator: None };
        nodes.push(node(kind, 0, index + 1, Some(settings)));
    }
    nodes.push(node(Kind::Verifier, end, end + 1, None));
    let (program, mut states) =
        (Program { nodes: &nodes, links: &[end] }, vec![NodeState::default(); nodes.len()]);
    let tick = |tick| {
        let (mut leaves, moment) =
            (Numbered::default(), Moment { tick, micros: 0, seed: random::agent_seed(3, 0) });
        assert_eq!(
            Engine::new(program, &mut states, &mut leaves, &mut Untraced, moment).tick(),
            Status::Running
        );
        leaves.0.commands.as_slice().to_vec()
    };
    (0..ticks).map(tick).collect()
}

#[test]
fn a_program_from_struct_literals_decides_as_it_did() {
    assert_eq!(commands(Policy::Priority, &[Kind::Behavior; 3], 1), [[2]]);
    assert_eq!(commands(Policy::Priority, &[Kind::Action, Kind::Behavior], 1), [[0; 0]]);
    assert_eq!(
        commands(Policy::Random, &[Kind::Behavior; 5], 24).concat(),
        [3, 4, 3, 5, 2, 4, 3, 3, 4, 5, 4, 3, 4, 5, 2, 3, 2, 3, 3, 5, 4, 3, 5, 3]
    );
}

#[test]
fn constants_keep_their_values() {
    assert_eq!(Call::ALL.map(|call| call as u8), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
    assert_eq!((arbitree_core::STEPS_OF_ONE_CONTROL, arbitree_core::STEPS_OF_ALL_CONTROLS), (256, 16_384));
    assert_eq!((arbitree::graph::FORMAT_VERSION, arbitree::sim::DEFAULT_TICKS), (1, 10_000));
    assert!(arbitree::graph::MOST_NODES >= 100_000 && arbitree::graph::MOST_LEVELS >= 256);
}
