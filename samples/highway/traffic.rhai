// The speed that closes up to one second behind `car` within `seconds`, up to the limit of 30 m/s.
fn speed_behind(car, seconds) {
    if car == () { return 30.0; }
    min(30.0, max(0.0, car.speed + (car.gap - car.speed) / seconds))
}

// The speed for driving in `lane`, which also minds the car in front until that is out of the way.
fn speed_in(world, lane) {
    min(speed_behind(lane.ahead, 2.0), speed_behind(world.ahead, 2.0))
}
