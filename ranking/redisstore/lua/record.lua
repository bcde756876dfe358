-- Counts the views of one call, once.
-- KEYS: 10 the hash with the rate limit's pass; then three per run of views in one slot: the visits of
--       that slot, of the one before, and of one that is over.
-- ARGV: 10 batch, 11 catalog (empty if resent), 12 writer, 13 seq, 14 time of the last view, 15 life of visits,
--       16 the most views of a post and 17 the most posts in the inbox, 18 the pass (empty: none), 19 n; then n members;
--       then, with a duplicate window, n fields, n records, and the number of the last view of each run.
-- Result: {verdicts ("1" counted, "0" not), then the total of each distinct member in order}, or {catalog} if stale.
local call = redis.call
if ARGV[18] ~= '' and call('HGET', KEYS[10], 'pass') ~= ARGV[18] then return refuse('UNPAID') end
local day, writer, n = ARGV[2], 'w:' .. ARGV[12], ARGV[19] + 0
local m = call('HMGET', meta, 'latest1', 'latest2', 'latest3', 'latest4',
  'epoch', 'batch', 'catalog', 'open_days', writer, 'forgotten')

local members, amounts, distinct = {}, {}, 0
for a = 20, 19 + n do
  local member = ARGV[a]
  if not amounts[member] then
    distinct = distinct + 1
    members[distinct], amounts[member] = member, 0
  end
end
local scores = call('ZMSCORE', totals, sentinel, unpack(members))
local waiting = call('HMGET', inbox, '!', unpack(members))
if m[5] ~= epoch or tonumber(m[6]) < tonumber(ARGV[10]) or scores[1] ~= COMPLETE or not waiting[1]
  or (m[8] and call('EXISTS', open) == 0) then
  return refuse()
end

local resent, verdicts = ARGV[11] == '', nil
if m[9] then
  local seq, first = string.match(m[9], '^%d+:(%d+):(.*)$')
  if tonumber(seq) > tonumber(ARGV[13]) then return refuse('OVERTAKEN') end
  if seq == ARGV[13] then verdicts = first end
elseif resent and m[10] and tonumber(ARGV[14]) <= tonumber(m[10]) then
  -- Its writer's record may have been dropped, so it may be a repeat.
  verdicts = string.rep('0', n)
end
if not verdicts and not resent and tonumber(m[7]) > tonumber(ARGV[11]) then return {m[7]} end

if not verdicts then
  local marks = {}
  for run = 1, (#KEYS - 10) / 3 do
    local k = 8 + 3 * run
    judge(marks, #marks + 1, ARGV[19 + 3 * n + run] + 0, KEYS[k], KEYS[k + 1], KEYS[k + 2], ARGV[15], 19 + n, 19 + 2 * n)
  end
  for v = 1, n do
    if marks[v] ~= '0' then marks[v], amounts[ARGV[19 + v]] = '1', amounts[ARGV[19 + v]] + 1 end
  end
  verdicts = table.concat(marks)
  call('HSET', meta, writer, ARGV[14] .. ':' .. ARGV[13] .. ':' .. verdicts, 'open_at', ARGV[14])
  for i = 1, 4 do
    if ARGV[2 * i + 1] ~= '0' and upcoming(i, m[i]) then begin_period(i, COMPLETE) end
  end
end

-- The inbox holds views of one day, and takes on another only when it is empty.
local held = call('HLEN', inbox) - 1
local takes, most, room = waiting[1] == day or held == 0, ARGV[16] + 0, ARGV[17] - held
local result, kept, k, raised = {verdicts}, {'!', day}, 2, {}
for i = 1, distinct do
  local member, waited = members[i], waiting[i + 1]
  local amount, before = amounts[member], (waited or 0) + 0
  result[i + 1] = (scores[i + 1] or 0) + before + amount
  if amount > 0 then
    if takes then amount = amount + before end
    local text = amount == 1 and '1' or string.format('%d', amount)
    if takes and amount <= most and (waited or room > 0) then
      if not waited then room = room - 1 end
      kept[k + 1], kept[k + 2], k = member, text, k + 2
    else
      if takes and waited then call('HDEL', inbox, member) end
      raised[#raised + 1] = member
      raised[#raised + 1] = text
    end
  end
end
if k > 2 then call('HSET', inbox, unpack(kept)) end
raise(raised, m[8])
return result
