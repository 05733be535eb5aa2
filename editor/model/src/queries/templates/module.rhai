// Functions for other scripts, which call them as `name::function(…)` after `import "file" as name;`.
