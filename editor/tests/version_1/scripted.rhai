fn twice(n) { 2 * n }

fn tick(ctx) {
    this.count = (this.count ?? 0) + 1;
    let total = 0;
    for n in [1, 2, this.count].map(|n| twice(n)) { total += n; }
    ctx.emit(#{ total: total, half: total / 2.0, text: `at ${ctx.tick}` });
    if this.count % ctx.params.limit == 0 { "success" } else { "running" }
}
