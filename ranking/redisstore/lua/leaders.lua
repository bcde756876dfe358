-- ARGV: 5 last index.
-- Result: {1 if the inbox may hold views for this board, then member, score, views in the inbox, ...},
--   by score. The sentinel may end it.
local rows = empty and {} or redis.call('ZREVRANGE', board, '0', ARGV[5], 'WITHSCORES')
local behind, members, waiting = awaits and redis.call('HLEN', inbox) > 1, {}, {}
for i = 1, #rows / 2 do members[i] = rows[2 * i - 1] end
if behind and #members > 0 then waiting = redis.call('HMGET', inbox, unpack(members)) end
local result = {behind and 1 or 0}
for i = 1, #members do
  result[3 * i - 1], result[3 * i], result[3 * i + 1] = members[i], rows[2 * i], waiting[i] or 0
end
return result
