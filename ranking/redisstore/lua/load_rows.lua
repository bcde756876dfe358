-- Sets the scores of some posts, their copies in the inbox, and the site's total.
-- ARGV: 15 the load's token, 16 the id after which the run starts, 17 its last id, 18 the catalog's version.
--       With no token the posts are no part of a load.
-- Result: 1.
if ARGV[15] ~= '' then
  if m[5] ~= ARGV[15] or m[6] ~= ARGV[16] then return refuse() end
  redis.call('HSET', meta, 'load_after', ARGV[17], 'catalog',
    tonumber(m[7] or '-1') > tonumber(ARGV[18]) and m[7] or ARGV[18])
end
if offset then redis.call('HSET', meta, 'version', ARGV[19], 'offset', string.format('%d', offset)) end

for i = 1, 5 do
  if condition(i) then
    local set, unset = {}, {}
    for p, member in ipairs(members) do
      if scores[i][p] == '0' then
        unset[#unset + 1] = member
      else
        set[#set + 1] = scores[i][p]
        set[#set + 1] = member
      end
    end
    if #set > 0 then redis.call('ZADD', KEYS[3 + i], unpack(set)) end
    if #unset > 0 then redis.call('ZREM', KEYS[3 + i], unpack(unset)) end
  end
end
local waiting = redis.call('HMGET', inbox, '!', unpack(members))
for p, member in ipairs(members) do
  local entry = waiting[p + 1]
  if entry and score_in(entry) ~= scores[5][p] then redis.call('HSET', inbox, member, entry_of(waiting_in(entry), scores[5][p])) end
end
return 1
