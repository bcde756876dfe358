-- ARGV: 4 first index, 5 last index.
-- Result: {member, score, ...}, best first. The sentinel may end it.
if empty then return {} end
return redis.call('ZREVRANGE', board, ARGV[4], ARGV[5], 'WITHSCORES')
