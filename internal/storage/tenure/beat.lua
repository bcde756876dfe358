-- Shows that a holder is live, and stores its verdicts.
-- KEYS: the hash. ARGV: 1 the holder's token, 2 its term, 3 "1" if it may take Redis back
--   from another term, then pairs of a proof and "1" if the holder's database has it.
-- Result: the proofs that wait for a verdict, or nil if the term has ended.
local key, mine = KEYS[1], ARGV[2]
local term = redis.call('HGET', key, 'term')
local other = term and term ~= mine
if other and (ARGV[3] ~= '1' or redis.call('HEXISTS', key, 'over:' .. mine) == 1) then return nil end

-- A holder may still read a Redis that takes no writes. After this one, a full Redis allows the rest.
if type(redis.pcall('PERSIST', key)) ~= 'number' then return {} end
if other then redis.call('HSET', key, 'over:' .. term, '') end
local beats = redis.call('HINCRBY', key, 'beats', 1)
redis.call('HSET', key, 'term', mine, 'in:' .. ARGV[1], beats)
for i = 4, #ARGV, 2 do
  if redis.call('HGET', key, 'ask:' .. ARGV[i]) == '' then
    redis.call('HSET', key, 'ask:' .. ARGV[i], ARGV[i + 1] == '1' and 'yes' or 'no')
  end
end

local all, waiting = redis.call('HGETALL', key), {}
for i = 1, #all, 2 do
  local field, value = all[i], all[i + 1]
  if field:sub(1, 4) == 'ask:' and value == '' then
    waiting[#waiting + 1] = field:sub(5)
  elseif field:sub(1, 3) == 'in:' and beats - tonumber(value) > 4 * #all then
    redis.call('HDEL', key, field) -- It was killed: each of the others has beaten many times since.
  end
end
return waiting
