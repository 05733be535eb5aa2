//! Merging three versions of a file by its elements. What nobody has changed keeps its text.

use std::collections::BTreeMap;

use arbitree_graph::versions::lists::Matching;
use arbitree_graph::versions::{Merged, Merger, lost_keys};

use super::dom::{self, Attributes, Element, Markup};
use super::encoding;
use super::tag::rewrite;

/// The merge, and its text as the bytes of a file like ours. `None` unless all three are files of trees.
pub fn merge(versions: [&[u8]; 3]) -> Option<(Merged, Vec<u8>)> {
    let [ours, base, theirs] = versions.map(|bytes| {
        let (text, encoding) = encoding::decode(bytes).ok()?;
        let whole = dom::parse("", &text).ok()?;
        let has_trees = |root: &Element| {
            root.tag == "root"
                && root
                    .children
                    .iter()
                    .any(|it| ["BehaviorTree", "TreeNodesModel", "include"].contains(&&*it.tag))
        };
        whole.children.first().is_some_and(has_trees).then_some((whole, encoding))
    });
    let (ours, base, theirs) = (ours?, base?, theirs?);
    let wholes = [&ours.0, &base.0, &theirs.0];
    let (counts, texts) = (wholes.map(types_in), wholes.map(Element::whole_text));
    let pass = |merger: &mut Merger| {
        merger
            .shape(texts.each_ref())
            .cloned()
            .or_else(|| element(merger, wholes.map(Some)))
            .unwrap_or_default()
    };
    let mut merged = Merger::run(pass, |text, has_conflicts| match dom::parse("", text) {
        Ok(whole) => surplus(&types_in(&whole), &counts, has_conflicts),
        Err(refusal) => vec![format!("the edits do not fit together: {refusal}")],
    });
    let keys = texts[1]
        .split('{')
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('}')?.0))
        .filter(|key| *key != "=");
    merged.conflicts.extend(lost_keys(keys, |key| {
        texts.each_ref().map(|text| text.matches(&format!("{{{key}}}")).count())
    }));
    let bytes = ours.1.encode(&merged.text);
    ours.1.lacks(&merged.text).is_empty().then_some((merged, bytes))
}

fn types_in(whole: &Element) -> BTreeMap<String, isize> {
    whole.descendants().fold(BTreeMap::new(), |mut counts, it| {
        *counts.entry(type_of(it)).or_default() += 1;
        counts
    })
}

/// Elements have no ids, so one that has left its parent on both sides shows only in that the result has too many of its type.
fn surplus(
    merged: &BTreeMap<String, isize>,
    versions: &[BTreeMap<String, isize>; 3],
    has_conflicts: bool,
) -> Vec<String> {
    let has_too_many = |(name, count): &(&String, &isize)| {
        let [ours, base, theirs] = versions.each_ref().map(|counts| counts.get(*name).copied().unwrap_or(0));
        let most = if ours.max(theirs) < base { ours.min(theirs) } else { ours + theirs - base };
        **count > if has_conflicts { most.max(ours).max(theirs) } else { most }
    };
    let words = |(name, _): (&String, _)| {
        format!("the two sides disagree on where a <{}> is, or whether it stays", name.trim())
    };
    merged.iter().filter(has_too_many).map(words).collect()
}

fn without_space(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn type_of(element: &Element) -> String {
    format!("{} {}", element.tag, element.get("ID").unwrap_or_default())
}

fn title(element: &Element) -> String {
    let name = ["name", "ID"].into_iter().find_map(|it| Some(format!(" {it}=\"{}\"", element.get(it)?)));
    format!("<{}{}> in line {}", element.tag, name.unwrap_or_default(), element.location.1)
}

/// Where only white space is in conflict, a side that has changed more than that wins, or else ours.
fn text(merger: &mut Merger, name: &str, versions: [String; 3]) -> String {
    if let Some(kept) = Merger::plain(versions.each_ref()) {
        return kept.clone();
    }
    let bare = versions.each_ref().map(|it| without_space(it));
    match Merger::plain(bare.each_ref()) {
        Some(kept) => versions[if *kept == bare[0] { 0 } else { 2 }].clone(),
        None => merger.whole(&format!("the text at {name}"), versions.map(Some)).unwrap_or_default(),
    }
}

fn attributes(merger: &mut Merger, name: &str, versions: [&Element; 3]) -> Attributes {
    let names = indexmap::IndexSet::<&String>::from_iter(
        versions[0].attributes.keys().chain(versions[2].attributes.keys()),
    );
    let attribute = |attribute: &String| {
        let texts = versions.map(|it| it.get(attribute));
        let text =
            Merger::plain(texts).unwrap_or_else(|| merger.whole(&format!("`{attribute}` of {name}"), texts));
        Some((attribute.clone(), text?.into()))
    };
    names.into_iter().filter_map(attribute).collect()
}

fn children(merger: &mut Merger, name: &str, versions: [&Element; 3]) -> String {
    let own_name = |it: &Element| format!("{} {:?}", type_of(it), it.get("name"));
    let content = |it: &Element| without_space(&it.whole_text());
    let is_node = !["", "root", "TreeNodesModel"].contains(&&*versions[0].tag)
        && !versions[0].children.iter().any(|it| it.tag.ends_with("_port"));
    let added = |it: &Element, follows| match (is_node, it.get("ID").or(it.get("name"))) {
        // Trees, models and ports are there once, wherever a side has put them.
        (false, Some(_)) => own_name(it),
        (false, None) if it.tag == "TreeNodesModel" => it.tag.clone(),
        (false, None) => content(it),
        (true, _) => format!("{follows:?} {}", content(it)),
    };
    let kind =
        |it: &Element| if is_node { type_of(it) } else { format!("{} {:?}", own_name(it), it.get("path")) };
    // A node that has got another type is known by its children.
    let by_children = |it: &Element| {
        if is_node && it.children.len() > 1 { it.children.iter().map(type_of).collect() } else { kind(it) }
    };
    let name = format!("the children of {name}");
    let matching = Matching {
        traits: &[&content, &|it| format!("{} {:?}", it.tag, it.attributes), &own_name, &kind, &by_children],
        added: &added,
        ordered: is_node.then_some(&name),
    };
    matching
        .merge(merger, versions.map(|it| &it.children[..]))
        .into_iter()
        .filter_map(|child| element(merger, child))
        .collect()
}

fn element(merger: &mut Merger, versions: [Option<&Element>; 3]) -> Option<String> {
    let texts = versions.map(|it| it.map(Element::whole_text));
    if let Some(kept) = Merger::plain(texts.each_ref()) {
        return kept.clone();
    }
    let name = title(versions[0].or(versions[2])?);
    let [Some(ours), Some(base), Some(theirs)] = versions else {
        return match Merger::plain(texts.each_ref().map(|it| it.as_deref().map(without_space))) {
            Some(kept) => kept.and(texts[0].clone()),
            None => merger.whole(&name, texts),
        };
    };
    let versions = [ours, base, theirs];
    let places = |it: &Element| {
        let cases = it.attributes.iter().filter(|(name, _)| name.starts_with("case_"));
        format!(
            "{:?}",
            (Vec::from_iter(cases), Vec::from_iter(it.children.iter().map(|it| (&it.tag, &it.attributes))))
        )
    };
    let goes_by_places =
        base.tag.starts_with("Switch") || ["IfThenElse", "WhileDoElse"].contains(&&*base.tag);
    let Some(tag) = Merger::plain(versions.map(|it| &it.tag))
        .filter(|_| !goes_by_places || Merger::plain(versions.map(places)).is_some())
    else {
        return merger.whole(&name, texts);
    };
    let attributes = attributes(merger, &name, versions);
    let inner = children(merger, &name, versions);
    let markups = versions.map(|it| {
        let mut markup = it.markup.clone();
        if !it.tag.is_empty() {
            rewrite(&mut markup, tag, &attributes, Some("").filter(|_| !inner.is_empty()));
        }
        markup
    });
    let mut part =
        |of: fn(&Markup) -> &String| text(merger, &name, markups.each_ref().map(|it| of(it).clone()));
    Some(
        [part(|it| &it.lead), part(|it| &it.open), inner, part(|it| &it.close), part(|it| &it.trail)]
            .concat(),
    )
}
