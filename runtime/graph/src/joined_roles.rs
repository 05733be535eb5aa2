//! All roles of a graph under one root, so that one export serves them all.

use std::sync::Arc;

use crate::document::{Child, Document, Id, Json, Node, board_reference};
use crate::kinds::Kind;
use crate::project::Project;
use crate::settings::{CASES, ROOT, SHARE_BLACKBOARD, VARIABLE};

impl Document {
    fn add_joining(&mut self, wanted: &str, kind: Kind, children: Vec<Id>) -> (Id, &mut Node) {
        // The compiler takes all before the first slash of a node's key for its role.
        let id = self.free_id(&wanted.replace('/', "_"));
        let node = Node { children: children.into_iter().map(Child::new).collect(), ..Node::new(kind) };
        (id.clone(), Arc::make_mut(self.nodes.entry(id).or_insert(node.into())))
    }

    /// The key that holds the role, once the roles are joined.
    pub fn key_of_role(&self) -> String {
        let typed = self.typed_keys();
        let is_taken = |key: &String| {
            self.blackboard
                .keys()
                .map(|it| &**it)
                .chain(typed.iter().map(|it| &*it.name))
                .any(|it| it.trim_start_matches('@') == key)
        };
        (0..)
            .map(|count| format!("agent_role{}", "_".repeat(count)))
            .find(|key| !is_taken(key))
            .unwrap_or_default()
    }
}

impl Project {
    /// The same graph with a `switch` as its only root. That runs the root of the role whose number, from 1, is in
    /// [`Document::key_of_role`], and else the graph's own. Each decides as it does alone.
    pub fn with_roles_joined(&self) -> Self {
        let plans = crate::plan(self, &mut crate::Reader::new(&self.folder)).plans;
        if plans.is_empty() {
            return self.clone();
        }
        let mut document = Document::clone(&crate::with_default_params(self).document);
        let key = document.key_of_role();
        let roles = std::mem::take(&mut document.roles);
        let roots = roles.iter().map(|(role, root)| (&**role, root)).zip(&plans[1..]);
        let mut children = Vec::new();
        for ((role, root), plan) in
            roots.chain(self.document.root.iter().map(|root| ("root", root)).zip(&plans))
        {
            // A root finds its parameters on the root's blackboard.
            let declared = document.nodes[root].declared_params.keys();
            let params = declared.map(|name| (name.clone(), board_reference(name))).collect();
            let (mut id, node) = document.add_joining(&format!("as_{role}"), Kind::Subtree, Vec::new());
            node.set(ROOT, Some(root));
            node.set(SHARE_BLACKBOARD, true);
            node.params = params;
            // A root that arbitrates never ends.
            for kind in [Kind::ForceSuccess, Kind::UntilFailure]
                .into_iter()
                .filter(|_| plan.compiled.program().arbitrates(0))
            {
                id = document.add_joining(&format!("{role}_{}", kind.name()), kind, vec![id]).0;
            }
            children.push(id);
        }
        let (root, switch) = document.add_joining("roles", Kind::Switch, children);
        switch.set(VARIABLE, Some(&board_reference(&key)));
        switch.set(CASES, Some(&Vec::from_iter((1..=roles.len()).map(Json::from))));
        document.blackboard.insert(key, 0.into());
        (document.root, document.joins_roles) = (Some(root), true);
        let mut joined = self.clone();
        joined.document = document.into();
        joined
    }
}
