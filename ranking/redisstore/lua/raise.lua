-- Follows boards.lua in the scripts that put views on the boards.
-- Adds views of the day, given as {member, amount, ...}, to open and to the day's boards.
local function raise(views, open_days)
  if #views == 0 then return end
  local call, day, boards = redis.call, ARGV[2], {}
  if not string.find(open_days or '', ',' .. day .. ',', 1, true) then
    call('HSET', meta, 'open_days', (open_days or ',') .. day .. ',')
  end
  for i = 4, 8 do
    -- A board that is gone stays gone until a load: a part of one would be wrong.
    if call('EXISTS', KEYS[i]) == 1 then boards[#boards + 1] = KEYS[i] end
  end
  local all = 0
  for v = 1, #views, 2 do
    local member, amount = views[v], views[v + 1]
    all = all + amount
    call('HINCRBY', open, day .. ':' .. member, amount)
    for b = 1, #boards do call('ZINCRBY', boards[b], amount, member) end
  end
  call('HINCRBY', meta, 'raised', string.format('%d', all))
end

