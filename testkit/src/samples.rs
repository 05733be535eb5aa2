//! What the tests of samples share.

use arbitree_graph::Project;
use arbitree_graph::edit::{Edit, Table};

pub fn with_params(project: &Project, params: &[(&str, arbitree_graph::Json)]) -> Project {
    let set = |(key, value): &(&str, arbitree_graph::Json)| Edit::SetEntry {
        table: Table::WorldParams,
        key: (*key).into(),
        value: Some(value.clone()),
    };
    let (document, _) = project.document.with_edit(Edit::All(params.iter().map(set).collect())).unwrap();
    Project::new(&project.name, document, project.folder.clone())
}
