-- Spills: moves some posts' views from the inbox to open and the boards.
-- ARGV: 1 is not used; from 10, members.
-- Result: 1.
local m = redis.call('HMGET', meta, 'epoch', 'open_days')
local waiting = redis.call('HMGET', inbox, '!', unpack(ARGV, 10))
if not m[1] or not waiting[1] or (m[2] and redis.call('EXISTS', open) == 0) then return refuse() end
-- It has taken on another day, so it has been empty since these members were listed.
if waiting[1] ~= ARGV[2] then return 1 end

local views = {}
for i = 2, #waiting do
  if waiting[i] then
    views[#views + 1] = ARGV[8 + i]
    views[#views + 1] = string.format('%d', waiting_in(waiting[i]))
  end
end
-- Deleting first is allowed when memory is full, and lets the script go on writing.
redis.call('HDEL', inbox, unpack(ARGV, 10))
raise(views, m[2])
return 1
