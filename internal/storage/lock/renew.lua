-- KEYS:   the lock
-- ARGV:   the owner's token, the lease in milliseconds
-- Result: 1 if the lease was renewed, 0 if the lock is no longer this owner's
if redis.call('GET', KEYS[1]) ~= ARGV[1] then
  return 0
end
return redis.call('PEXPIRE', KEYS[1], ARGV[2])
