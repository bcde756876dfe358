-- Asks to become a holder.
-- KEYS: the hash. ARGV: 1 the newcomer's token, 2 the action, 3 the term and 4 the beats that it last saw,
--   5 "1" to begin a term at once if all holders have left.
-- Actions: "look" does no more, "ask" posts the token as a proof, and "take" begins a term if there was no beat since.
-- Result: {"yes", "no" or "", term, beats}.
local key, token, action = KEYS[1], ARGV[1], ARGV[2]
redis.call('PERSIST', key) -- After a write that needs no memory, a full Redis allows the rest.
local term, beats = redis.call('HGET', key, 'term') or '', redis.call('HGET', key, 'beats') or '0'

local vacant = term ~= '' and ARGV[5] == '1'
for _, field in ipairs(redis.call('HKEYS', key)) do
  vacant = vacant and field:sub(1, 3) ~= 'in:'
end
if vacant or action == 'take' and term == ARGV[3] and beats == ARGV[4] then
  redis.call('DEL', key)
  redis.call('HSET', key, 'term', token, 'beats', '0', 'in:' .. token, '0')
  return {'yes', token, '0'}
end
if action == 'look' or term ~= ARGV[3] then return {'', term, beats} end

redis.call('HSETNX', key, 'ask:' .. token, '')
local verdict = redis.call('HGET', key, 'ask:' .. token)
if verdict == 'yes' then
  redis.call('HDEL', key, 'ask:' .. token)
  redis.call('HSET', key, 'in:' .. token, beats)
end
return {verdict, term, beats}
