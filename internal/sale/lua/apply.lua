-- Brings the mirror up to something that SQL said, and starts one if there is none.
-- KEYS: see mirror.lua.
-- ARGV: 1 terms, 2 stock, 3 starts, 4 ends, 5 closed, 6 from, 7 to, 8 SQL's sold, 9 seconds to live;
-- then subject, ticket, time and place of every order behind `from` up to `to`, of any earlier
-- orders to verify, and (with place 0) of reservations that SQL refused.
-- Result: 1 if the mirror now holds the orders up to `to`, else 0; and the stream's length.
local from, to = tonumber(ARGV[6]), tonumber(ARGV[7])
local sold = tonumber(redis.call('HGET', sale, 'sold')) or 0
local joins = from <= sold
if not reserved and not joins then return {0, 0} end
reserved = reserved or 0

-- An old read must not open a closed sale again.
if redis.call('HGET', sale, 'closed') ~= '1' or ARGV[5] == '1' then
  redis.call('HSET', sale, 'terms', ARGV[1], 'stock', ARGV[2], 'starts', ARGV[3], 'ends', ARGV[4], 'closed', ARGV[5])
end

local function finish(entry)
  acknowledge(entry)
  reserved = reserved - 1
end

for i = 10, #ARGV, 4 do
  local subject, ticket, place = ARGV[i], ARGV[i + 1], tonumber(ARGV[i + 3])
  local held, entry = holding(subject)
  if place == 0 then
    if entry and held == ticket then
      finish(entry)
      redis.call('HDEL', sale, 'r:' .. subject)
    end
  elseif place <= sold then
    if entry or held ~= ticket then -- SQL was restored, and has gone another way since
      drop()
      return {0, 0}
    end
  elseif joins then
    if entry then finish(entry) end
    redis.call('HSET', sale, 'r:' .. subject, ticket .. ' ' .. ARGV[i + 2])
  end
end

if joins then sold = math.max(sold, to) end
redis.call('HSET', sale, 'sold', sold, 'reserved', reserved)
if sold >= tonumber(ARGV[8]) then redis.call('HSET', sale, 'ready', 1) end
if reserved == 0 then redis.call('EXPIRE', sale, ARGV[9]) end
return {joins and 1 or 0, trim()}
