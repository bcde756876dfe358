-- ARGV: 5 first index, 6 last index.
-- Result: {member, score, ...}, best first and without the inbox. The sentinel may end it.
if empty then return {} end
return redis.call('ZREVRANGE', board, ARGV[5], ARGV[6], 'WITHSCORES')
