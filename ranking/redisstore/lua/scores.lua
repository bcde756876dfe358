-- ARGV: from 4, members.
-- Result: {the score of each member, then the catalog's version}.
local result = {}
for first = 4, #ARGV, 1000 do
  local scores = redis.call('ZMSCORE', board, unpack(ARGV, first, math.min(first + 999, #ARGV)))
  for i = 1, #scores do result[first - 4 + i] = not empty and scores[i] or '0' end
end
result[#result + 1] = catalog
return result
