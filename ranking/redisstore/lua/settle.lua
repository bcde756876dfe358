-- Moves a part of the inbox to open and the boards.
-- ARGV: 1 is not used, 10 cursor.
-- Result: {the inbox's day, next cursor}. Nothing is moved if that is not the day of the boards.
local m = redis.call('HMGET', meta, 'epoch', 'open_days')
local day = redis.call('HGET', inbox, '!')
if not m[1] or not day or (m[2] and redis.call('EXISTS', open) == 0) then return refuse() end
if redis.call('HLEN', inbox) == 1 then return {ARGV[2], '0'} end
if day ~= ARGV[2] then return {day, '0'} end

local part = redis.call('HSCAN', inbox, ARGV[10], 'COUNT', 100)
local views = {}
for i = 1, #part[2], 2 do
  local member = part[2][i]
  if member ~= '!' then
    -- Deleting first is allowed when memory is full, and lets the script go on writing.
    redis.call('HDEL', inbox, member)
    views[#views + 1] = member
    views[#views + 1] = part[2][i + 1]
  end
end
raise(views, m[2])
return {day, part[1]}
