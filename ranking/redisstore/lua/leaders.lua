-- ARGV: 5 last index.
-- Result: {1 if the inbox may hold views for this board, the catalog's version or -1 if there are no totals,
--   then member, score, its views in the inbox for this board, total, ...}, by score. The sentinel may end it.
local rows = empty and {} or redis.call('ZREVRANGE', board, '0', ARGV[5], 'WITHSCORES')
local members = {}
for i = 1, #rows / 2 do members[i] = rows[2 * i - 1] end
local totals = redis.call('ZMSCORE', KEYS[4], '!' .. m[2], unpack(members))
local held = redis.call('HLEN', inbox) > 1
local waiting = held and redis.call('HMGET', inbox, '!', unpack(members)) or {}

local result = {held and awaits and 1 or 0, totals[1] == '-1' and catalog or -1}
for i = 1, #members do
  local views = waiting_in(waiting[i + 1])
  result[4 * i - 1], result[4 * i], result[4 * i + 1] = members[i], rows[2 * i], awaits and views or 0
  result[4 * i + 2] = (totals[i + 1] or 0) + views
end
return result
