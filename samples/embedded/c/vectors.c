/* What a Cortex-M reads at reset: the top of its stack, and where to start. */

extern char __stack[];
void _start(void);

__attribute__((section(".vectors"), used)) const struct {
    void *stack;
    void (*reset)(void);
} vectors = {__stack, _start};
