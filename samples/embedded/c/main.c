/* The line robot as exported C, without malloc. A command is its first letter, or 'u' to pick up. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "line_robot.h"

enum { SIZE = 100, TARGET = 0, MOST_TICKS = 1000 };

struct line_robot_world {
    int robot, load, moves;
    bool carrying;
};

/* move_to is used twice, so it has a direction for each use. */
static line_robot_command directions[2];

line_robot_status line_robot_store_coordinates_tick(line_robot_context *ctx) {
    line_robot_set(ctx, LINE_ROBOT_KEY_SIZE, line_robot_int(SIZE));
    line_robot_set(ctx, LINE_ROBOT_KEY_LOAD, line_robot_int(ctx->world->load));
    line_robot_set(ctx, LINE_ROBOT_KEY_TARGET, line_robot_int(TARGET));
    return LINE_ROBOT_STATUS_SUCCESS;
}

line_robot_status line_robot_set_direction_tick(line_robot_context *ctx, line_robot_arguments_set_direction params) {
    directions[line_robot_instance(ctx)] = line_robot_get(ctx, params.goal).as.whole < ctx->world->robot ? 'l' : 'r';
    return LINE_ROBOT_STATUS_SUCCESS;
}

bool line_robot_arrived_check(line_robot_context *ctx, line_robot_arguments_arrived params) {
    return line_robot_get(ctx, params.goal).as.whole == ctx->world->robot;
}

line_robot_status line_robot_step_tick(line_robot_context *ctx, line_robot_arguments_step params) {
    (void)params;
    line_robot_emit(ctx, directions[line_robot_instance(ctx)]);
    return LINE_ROBOT_STATUS_SUCCESS;
}

line_robot_status line_robot_pick_tick(line_robot_context *ctx, const char *command) {
    line_robot_emit(ctx, strcmp(command, "pick") == 0 ? 'u' : 'p');
    return LINE_ROBOT_STATUS_SUCCESS;
}

line_robot_status line_robot_place_tick(line_robot_context *ctx, const char *command) {
    return line_robot_pick_tick(ctx, command);
}

static void carry_out(struct line_robot_world *line, line_robot_command command) {
    if (command == 'l' || command == 'r') {
        line->robot += command == 'l' ? -1 : 1;
        line->moves++;
        line->load = line->carrying ? line->robot : line->load;
    } else {
        line->carrying = command == 'u' && line->robot == line->load;
    }
}

int main(void) {
    static line_robot_graph graph;
    struct line_robot_world line = {10, 80, 0, false};
    line_robot_status status = LINE_ROBOT_STATUS_RUNNING;
    line_robot_init(&graph, 0, 0, NULL);
    for (int tick = 0; tick < MOST_TICKS && status == LINE_ROBOT_STATUS_RUNNING; tick++) {
        size_t count;
        status = line_robot_tick(&graph, &line, tick * LINE_ROBOT_TICK_MICROS);
        for (const line_robot_command *command = line_robot_commands(&graph, &count); count > 0; count--) {
            carry_out(&line, *command++);
        }
    }
    bool delivered = line.load == TARGET && !line.carrying;
    printf("%s in %d moves\n", delivered ? "delivered" : "failed", line.moves);
    return delivered ? EXIT_SUCCESS : EXIT_FAILURE;
}
