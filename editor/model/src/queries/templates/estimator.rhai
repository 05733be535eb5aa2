// Puts a cost on a command. The cheapest option wins.
fn cost(ctx, command, active) {
    // Favouring the option in control keeps the choice from flapping.
    if active { 0.9 } else { 1.0 }
}
