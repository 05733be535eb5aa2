// The values and operators of BehaviorTree.CPP's scripts, for those that were translated to Rhai.

fn get(ctx, key) { ctx.get(key) ?? { throw `${key} is not set; an enum's value needs a key of that name`; } }

// A whole result of a calculation stays a whole number.
fn set(ctx, key, value) {
    let is_whole = type_of(value) == "f64" && value == value.floor() && value.abs() < 1e15;
    ctx.set(key, if is_whole { value.to_int() } else { value });
}

fn number(value) {
    switch type_of(value) {
        "bool" => if value { 1.0 } else { 0.0 },
        "string" => parse_float(value),
        _ => value.to_float(),
    }
}

fn truth(value) { if type_of(value) == "string" { value != "" } else { number(value) != 0.0 } }

fn are_texts(left, right) { type_of(left) == "string" && type_of(right) == "string" }

fn add(left, right) { if are_texts(left, right) { left + right } else { number(left) + number(right) } }

fn order(left, right) {
    if !are_texts(left, right) {
        left = number(left);
        right = number(right);
    }
    if left == right { 0 } else if left < right { -1 } else { 1 }
}
