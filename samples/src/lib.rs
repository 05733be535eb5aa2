//! Arbitree's sample worlds, with their graphs and scripts built in.

#[path = "../crowd/world/mod.rs"]
mod crowd;
#[path = "../line_robot/world/mod.rs"]
mod line_robot;
#[path = "../pacman/world/mod.rs"]
mod pacman;
#[path = "../rescue/world/mod.rs"]
mod rescue;

use arbitree_graph::{Folder, OpenError, Project};
use arbitree_run::{Registry, WorldType};

/// A graph that comes with Arbitree.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub name: &'static str,
    pub title: &'static str,
    pub help: &'static str,
    /// Every file of its folder, with its text.
    pub files: &'static [(&'static str, &'static str)],
}

macro_rules! files {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../", $folder, "/", $name)))),*]
    };
}

const PACMAN: &[(&str, &str)] = files!("pacman":
    "pacman.json", "pacman.test.json", "maze.txt", "avoid_ghost.rhai", "cells_per_dot.rhai", "change_dot_cluster.rhai",
    "chase_ghost.rhai", "eat_closest_dot.rhai", "move_randomly.rhai", "no_walls.rhai", "stay_in_place.rhai",
);
const LINE_ROBOT: &[(&str, &str)] = files!("line_robot":
    "line_robot.json", "line_robot.test.json", "battery.json", "battery.test.json", "arrived.rhai", "charge.rhai", "drive_to.rhai", "handle_load.rhai",
    "keeps_reserve.rhai", "set_direction.rhai", "step.rhai", "store_coordinates.rhai", "line_robot.tree",
);

const ROOM: &[(&str, &str)] = files!("room":
    "room.json", "room.test.json", "room.rhai", "detour.rhai", "head_for_dirt.rhai", "no_bumps.rhai", "vacuum.rhai",
);

const RESCUE: &[(&str, &str)] = files!("rescue":
    "rescue.json", "rescue.test.json", "answer_call.rhai", "attend.rhai", "clear_way.rhai", "deliver.rhai", "patrol.rhai", "radio.rhai",
);

const CROWD: &[(&str, &str)] = files!("crowd": "crowd.json", "crowd.test.json", "go_around.rhai", "no_collision.rhai", "step_aside.rhai");

pub const SAMPLES: &[Sample] = &[
    Sample {
        name: "pacman",
        title: "Pac-Man",
        help: "Arbitrators choose among six behaviors, and a verifier keeps them out of the walls.",
        files: PACMAN,
    },
    Sample {
        name: "line_robot",
        title: "Line robot",
        help: "A behavior tree fetches a load and delivers it, with one subtree used twice.",
        files: LINE_ROBOT,
    },
    Sample {
        name: "battery",
        title: "Line robot with a battery",
        help: "Trees as an arbitrator's options. A verifier sends the robot back to charge.",
        files: LINE_ROBOT,
    },
    Sample {
        name: "room",
        title: "Vacuum robot",
        help: "The world is a short script too. Start here with a problem of your own.",
        files: ROOM,
    },
    Sample {
        name: "rescue",
        title: "Rescue",
        help: "Ambulances, fire brigades and police, a graph for each, with noisy senses and a radio.",
        files: RESCUE,
    },
    Sample {
        name: "crowd",
        title: "Crowd",
        help: "Walkers cross a grid without colliding. A sweep shows which scenarios are hard.",
        files: CROWD,
    },
];

impl Sample {
    pub fn find(name: &str) -> Option<&'static Self> {
        SAMPLES.iter().find(|sample| sample.name == name)
    }

    /// The name of its graph among its files.
    pub fn graph(&self) -> String {
        format!("{}.json", self.name)
    }

    pub fn open(&self) -> Result<Project, OpenError> {
        Project::open_in(Folder::in_memory(self.files.iter().copied()), &self.graph())
    }
}

/// Adds the samples' worlds.
pub fn register(registry: Registry) -> Registry {
    let worlds = [pacman::world_type(), line_robot::world_type(), rescue::world_type(), crowd::world_type()];
    worlds.into_iter().fold(registry, |registry, world| {
        // A new graph in one of these worlds gets the interface of the sample with its name.
        let interface =
            Sample::find(world.name).and_then(|sample| sample.open().ok()?.document.interface.clone());
        registry.world(interface.into_iter().fold(world, WorldType::interface))
    })
}
