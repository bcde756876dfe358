-- ARGV: from 5, members.
-- Result: {the score of each member with its views in the inbox, then the catalog's version and the site's total}.
local result = {}
for first = 5, #ARGV, 1000 do
  local last = math.min(first + 999, #ARGV)
  local scores = empty and {} or redis.call('ZMSCORE', board, unpack(ARGV, first, last))
  local waiting = awaits and redis.call('HMGET', inbox, unpack(ARGV, first, last)) or {}
  for i = 1, last - first + 1 do result[first - 5 + i] = (scores[i] or 0) + waiting_in(waiting[i]) end
end
result[#result + 1] = catalog
result[#result + 1] = m[5] + m[6]
return result
