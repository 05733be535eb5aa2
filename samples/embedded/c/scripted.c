/* The line robot with its scripts compiled. It streams each tick to the board's first UART. */

#include <stdio.h>
#include <stdlib.h>

#include "line_robot.h"

/* The MPS2's UART 0, and its counter that goes up 100 times a second. */
static volatile struct { uint32_t data, state, control, interrupts, divider; } *const uart = (void *)0x40004000;
static volatile uint32_t *const hundredths = (void *)0x40028014;

void line_robot_write(line_robot_context *ctx, const uint8_t *bytes, size_t count) {
    (void)ctx;
    for (size_t place = 0; place < count; place++) {
        while (uart->state & 1) {}
        uart->data = bytes[place];
    }
}

/* Stands in for the motors, and returns whether the robot has moved. */
static bool carry_out(struct line_robot_world *line, line_robot_command command) {
    int step = command == LINE_ROBOT_CHOICE_LEFT ? -1 : command == LINE_ROBOT_CHOICE_RIGHT;
    line->robot += step;
    line->load = line->carrying ? line->robot : line->load;
    line->carrying = command == LINE_ROBOT_CHOICE_PICK ? line->robot == line->load : line->carrying && command != LINE_ROBOT_CHOICE_PLACE;
    return step != 0;
}

int main(void) {
    static line_robot_graph graph;
    struct line_robot_world line = {.size = 100, .robot = 10, .load = 80, .target = 0};
    line_robot_status status = LINE_ROBOT_STATUS_RUNNING;
    int moves = 0;
    uart->divider = 25000000 / 115200;
    uart->control = 1;
    line_robot_init(&graph, 0, 0, NULL);
    for (uint64_t micros = 0; status == LINE_ROBOT_STATUS_RUNNING; micros += LINE_ROBOT_TICK_MICROS) {
        size_t count;
        while (*hundredths < micros / 10000) {}
        status = line_robot_tick(&graph, &line, micros);
        for (const line_robot_command *command = line_robot_commands(&graph, &count); count > 0; count--) {
            moves += carry_out(&line, *command++);
        }
    }
    bool delivered = line.load == line.target && !line.carrying;
    printf("%s in %d moves\n", delivered ? "delivered" : "failed", moves);
    return delivered ? EXIT_SUCCESS : EXIT_FAILURE;
}
