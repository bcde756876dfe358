-- Counts the views of one call, once.
-- KEYS: from 10, four per run of views in one slot: the visits of that slot, of the one before,
--       of the one after, and of one that is over.
-- ARGV: 10 batch, 11 catalog (empty if resent), 12 writer, 13 seq, 14 time of the last view, 15 life of visits,
--       16 the most views of a post and 17 the most posts in the inbox, 18 d, the number of posts,
--       19 each view's post as a number from 1, in two bytes, 20 the visits' records; then d members;
--       then, with a duplicate window, each view's field, and the number of the last view of each run.
-- Result: {verdicts ("1" counted, "0" not), each member's total, the site's}, or {catalog} if stale.
local call = redis.call
local day, writer, distinct, n = ARGV[2], 'w:' .. ARGV[12], ARGV[18] + 0, #ARGV[19] / 2
local m = call('HMGET', meta, 'latest1', 'latest2', 'latest3', 'latest4',
  'epoch', 'batch', 'catalog', 'open_days', writer, 'forgotten', 'offset', 'counted')
local waiting, absent, a = call('HMGET', inbox, '!', unpack(ARGV, 21, 20 + distinct)), {sentinel}, 1
for i = 1, distinct do
  if not waiting[i + 1] then absent[a + 1], a = ARGV[20 + i], a + 1 end
end
local scores = call('ZMSCORE', totals, unpack(absent))
if m[5] ~= epoch or tonumber(m[6]) < tonumber(ARGV[10]) or scores[1] ~= COMPLETE or not waiting[1] or not m[11]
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

local amounts, counted = {}, m[12] + 0
if not verdicts then
  local repeated, first = {}, 1
  for run = 1, (#KEYS - 9) / 4 do
    local k, last = 6 + 4 * run, ARGV[20 + distinct + n + run] + 0
    judge(repeated, first, last, k, ARGV[15], 20 + distinct, ARGV[20], #ARGV[20] / n)
    first = last + 1
  end
  local posts, marks = {string.byte(ARGV[19], 1, 2 * n)}, next(repeated) and {}
  for v = 1, n do
    local post = posts[2 * v - 1] * 256 + posts[2 * v]
    if not repeated[v] then amounts[post], counted = (amounts[post] or 0) + 1, counted + 1 end
    if marks then marks[v] = repeated[v] and '0' or '1' end
  end
  verdicts = marks and table.concat(marks) or string.rep('1', n)
  call('HSET', meta, writer, ARGV[14] .. ':' .. ARGV[13] .. ':' .. verdicts, 'open_at', ARGV[14], 'counted', string.format('%d', counted))
  for i = 1, 4 do
    if ARGV[2 * i + 1] ~= '0' and upcoming(i, m[i]) then begin_period(i, COMPLETE) end
  end
end

-- The inbox holds views of one day, and takes on another only when it is empty.
local held = call('HLEN', inbox) - 1
local takes, most, room = waiting[1] == day or held == 0, ARGV[16] + 0, ARGV[17] - held
local result, kept, k, raised, s = {verdicts}, {'!', day}, 2, {}, 1
for i = 1, distinct do
  local member, entry, amount = ARGV[20 + i], waiting[i + 1], amounts[i] or 0
  if not entry then s = s + 1 end
  local before, score = waiting_in(entry), entry and score_in(entry) or scores[s] or '0'
  result[i + 1] = score + before + amount
  if amount > 0 and takes and before + amount <= most and (entry or room > 0) then
    if not entry then room = room - 1 end
    kept[k + 1], kept[k + 2], k = member, entry_of(before + amount, score), k + 2
  elseif amount > 0 then
    if entry and takes then
      call('HDEL', inbox, member)
      amount = amount + before
    elseif entry then
      call('HSET', inbox, member, entry_of(before, string.format('%d', score + amount)))
    end
    raised[#raised + 1] = member
    raised[#raised + 1] = string.format('%d', amount)
  end
end
if k > 2 then call('HSET', inbox, unpack(kept)) end
raise(raised, m[8])
result[distinct + 2] = m[11] + counted
return result
