-- Empties the buffer and starts an epoch, unless another server already has.
-- KEYS: as in boards.lua. ARGV: 1 the epoch to end (0: none), 2 the new epoch, 3 SQL's epoch, 4 site.
-- Result: 1.
if (redis.call('HGET', KEYS[1], 'epoch') or '0') == ARGV[1] then
  redis.call('UNLINK', unpack(KEYS))
  redis.call('HSET', KEYS[1], 'site', ARGV[4], 'epoch', ARGV[2], 'base', ARGV[3], 'batch', '0', 'token', '')
  redis.call('HSET', KEYS[9], '!', '0')
end
return 1
