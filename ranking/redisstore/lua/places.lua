-- ARGV: from 5, members.
-- Result: {score, rank from 1, ...}, without the inbox; both are 0 for a member with no views.
local result = {}
for a = 5, #ARGV do
  local score = not empty and redis.call('ZSCORE', board, ARGV[a])
  result[#result + 1] = score or 0
  result[#result + 1] = score and redis.call('ZREVRANK', board, ARGV[a]) + 1 or 0
end
return result
