-- Starts a load, and takes over from any other. Complete boards stay readable.
-- ARGV: 10 the load's token, 11 SQL's version. Result: 1.
local m = redis.call('HMGET', meta, 'latest1', 'latest2', 'latest3', 'latest4', 'epoch')
if m[5] ~= epoch then return refuse() end
redis.call('HSET', meta, 'load', ARGV[10], 'load_after', '0', 'loaded', '-1', 'version', ARGV[11])
recount()
for i = 1, 5 do
  if i < 5 and upcoming(i, m[i]) then
    begin_period(i, COMPLETE)
  elseif i < 5 and not m[i] then
    begin_period(i, LOADING)
  elseif not condition(i) then
    create(i, LOADING)
  end
end
return 1
