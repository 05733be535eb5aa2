-- bt-script in Lua. It gives the function of one tick.
local ctx, groups = { world = { x = 0.5, y = 1.0 } }, {}
for outer = 1, 10 do
  groups[outer] = {}
  for inner = 1, 10 do
    local limit = inner == 10 and 2.5 or 1.5
    groups[outer][inner] = load("return function(ctx) return ctx.world.x * 2.0 + ctx.world.y < " .. limit .. " end")()
  end
end

return function()
  for outer = 1, #groups do
    local group, holds = groups[outer], false
    for inner = 1, #group do
      if group[inner](ctx) then
        holds = true
        break
      end
    end
    if not holds then return false end
  end
  return true
end
