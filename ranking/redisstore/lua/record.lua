-- Counts the views of one call, once.
-- KEYS: after those of boards.lua, with a duplicate window, two per view: its visits in the slot before, and in its own.
-- ARGV: 10 batch, 11 catalog (empty if resent), 12 writer, 13 seq, 14 day, 15 time of the last view, 16 life of visits (0: no window),
--       then three per view: member, visit, ms into its slot.
-- Result: {verdicts ("1" counted, "0" not), then the total of each distinct member in order}, or {catalog} if stale.
local call = redis.call
local writer, day, life = 'w:' .. ARGV[12], ARGV[14], ARGV[16]
local m = call('HMGET', meta, 'latest1', 'latest2', 'latest3', 'latest4',
  'epoch', 'batch', 'catalog', 'open_days', writer, 'forgotten')
local open_days = m[8]
if m[5] ~= epoch or tonumber(m[6]) < tonumber(ARGV[10]) or condition(5) ~= COMPLETE
  or (open_days and call('EXISTS', open) == 0) then
  return refuse()
end

local resent, verdicts = ARGV[11] == '', nil
if m[9] then
  local seq, first = string.match(m[9], '^%d+:(%d+):(.*)$')
  if tonumber(seq) > tonumber(ARGV[13]) then return refuse('OVERTAKEN') end
  if seq == ARGV[13] then verdicts = first end
elseif resent and m[10] and tonumber(ARGV[15]) <= tonumber(m[10]) then
  -- Its writer's record may have been dropped, so it may be a repeat.
  verdicts = string.rep('0', (#ARGV - 16) / 3)
end
if not verdicts and not resent and tonumber(m[7]) > tonumber(ARGV[11]) then return {m[7]} end

local members, amounts, marks, n, any = {}, {}, {}, 0, false
for a = 17, #ARGV, 3 do
  local member = ARGV[a]
  if not amounts[member] then
    members[#members + 1], amounts[member] = member, 0
  end
  if not verdicts then
    n = n + 1
    local counts = life == '0'
    if not counts then
      local before = call('HGET', KEYS[7 + 2 * n], ARGV[a + 1])
      counts = (not before or tonumber(ARGV[a + 2]) >= tonumber(before))
        and call('HSETNX', KEYS[8 + 2 * n], ARGV[a + 1], ARGV[a + 2]) == 1
      if counts then call('PEXPIRE', KEYS[8 + 2 * n], life) end
    end
    marks[n] = counts and '1' or '0'
    if counts then amounts[member], any = amounts[member] + 1, true end
  end
end

local boards = {}
if not verdicts then
  verdicts = table.concat(marks)
  if any and not string.find(open_days or '', ',' .. day .. ',', 1, true) then
    call('HSET', meta, 'open_days', (open_days or ',') .. day .. ',')
  end
  call('HSET', meta, writer, ARGV[15] .. ':' .. ARGV[13] .. ':' .. verdicts, 'open_at', ARGV[15])
end
for i = 1, any and 4 or 0 do
  if ARGV[2 * i + 1] ~= '0' and upcoming(i, m[i]) then begin_period(i, COMPLETE) end
  -- A board that is gone stays gone until a load: a part of one would be wrong.
  if call('EXISTS', KEYS[3 + i]) == 1 then boards[#boards + 1] = KEYS[3 + i] end
end

local result, field = {verdicts}, day .. ':'
for i, member in ipairs(members) do
  local amount = amounts[member]
  if amount == 0 then
    result[i + 1] = call('ZSCORE', totals, member) or '0'
  else
    amount = amount == 1 and '1' or string.format('%d', amount)
    call('HINCRBY', open, field .. member, amount)
    for b = 1, #boards do call('ZINCRBY', boards[b], amount, member) end
    result[i + 1] = call('ZINCRBY', totals, amount, member)
  end
end
return result
