-- Builds all that a script can reach. Lua's own globals stay out of sight: scripts get an allow-list in their place.
-- `host` holds the functions written in Java, and `main` is the thread that scripts run on.
local host, patterns, main = ...
local check, reserve, onCollected = host.check, host.reserve, host.onCollected
local error, type, select, tostring, tonumber = error, type, select, tostring, tonumber
local next, pairs, rawget, rawset, setmetatable, unpack = next, pairs, rawget, rawset, setmetatable, unpack
local pcall, loadstring, setfenv, collectgarbage = pcall, loadstring, setfenv, collectgarbage
local match, gmatch, rep, sub = string.match, string.gmatch, string.rep, string.sub
local insert, concat = table.insert, table.concat
local create, resume, running = coroutine.create, coroutine.resume, coroutine.running
local getinfo, sethook = debug.getinfo, debug.sethook

local INSTRUCTIONS_BETWEEN_CHECKS = 5000
local UNWATCHED_KB = 1024

-- The JVM takes the C library's locale from the environment, which could put a comma in every number.
for _, category in ipairs { "numeric", "collate" } do
  if os.setlocale(nil, category) ~= "C" then os.setlocale("C", category) end
end

---- Errors: they name a line of the script, never one of this file.

local function caller(thread, from, skipsC)
  for level = from, from + 20 do
    local frame = getinfo(thread, level, "Sl")
    if not frame or frame.what == "C" and not skipsC then return nil end
    if frame.currentline > 0 and frame.source ~= "=sandbox" then return frame end
  end
end

local function placed(frame, text)
  return frame and frame.short_src .. ":" .. frame.currentline .. ": " .. text or text
end

local function relocated(problem, frame)
  local rest = type(problem) == "string" and match(problem, "^sandbox:%d+: ()")
  return rest and placed(frame, sub(problem, rest)) or problem
end

-- The value that a function in Java raises on a thread.
local function locate(thread, text, isReply)
  return isReply and { err = text } or placed(caller(thread, 1), text)
end

-- The reply and the place of an error that nothing caught.
local function handler(problem)
  local frame = caller(main, 2, true)
  local reply = type(problem) ~= "table" and "ERR " .. tostring(relocated(problem, frame)) or rawget(problem, "err")
  return { type(reply) == "string" and reply or "ERR unknown error", frame and frame.source .. ":" .. frame.currentline }
end

---- Read-only tables: empty stand-ins, which the functions that ignore metatables look through.

local READ_ONLY = "Attempt to modify a readonly table"
local contents = {}

local function refuse()
  error(READ_ONLY)
end

local function frozen(fields)
  local metatable = { __index = fields, __newindex = refuse, __metatable = false }
  local standIn = setmetatable({}, metatable)
  contents[standIn] = fields
  return standIn, metatable
end

local strict = {
  __index = function(_, name)
    error("Script attempted to access nonexistent global variable '" .. tostring(name) .. "'")
  end,
}

local globals = setmetatable({}, strict)
local environment, environmentMetatable = frozen(globals)
environmentMetatable.__metatable = frozen(strict)

local function safeNext(t, key) return next(contents[t] or t, key) end
globals.next = safeNext

function globals.pairs(t)
  if contents[t] then return safeNext, t, nil end
  return pairs(t)
end

function globals.rawget(t, key) return rawget(contents[t] or t, key) end

function globals.rawset(t, ...)
  if contents[t] then error(READ_ONLY, 0) end
  return rawset(t, ...)
end

function globals.setmetatable(t, ...)
  if contents[t] then error(READ_ONLY, 0) end
  return setmetatable(t, ...)
end

function table.insert(t, ...)
  if contents[t] then error(READ_ONLY, 0) end
  insert(t, ...)
end

---- Time: `check` raises an error once the script must end, and whatever catches errors calls it again.

local function caught(ok, ...)
  if ok then return ok, ... end
  check()
  return false, relocated((...), nil)
end

local function asText(ok, ...)
  if ok then return ok, ... end
  local text = type(...) == "table" and rawget(..., "err")
  return false, type(text) == "string" and text or ...
end

function globals.pcall(...) return asText(caught(pcall(...))) end

-- The handler runs after the stack has unwound, since no hook would reach it inside the error of a hook.
local function handled(onError, ok, ...)
  if ok then return ok, ... end
  return false, (select(2, caught(pcall(onError, ...))))
end

function globals.xpcall(body, onError) return handled(onError, caught(pcall(body))) end

local function unhooked(thread, ...)
  if coroutine.status(thread) ~= "running" and coroutine.status(thread) ~= "normal" then sethook(thread) end
  return caught(...)
end

local function safeResume(thread, ...)
  if type(thread) ~= "thread" then return resume(thread) end
  sethook(thread, check, "", INSTRUCTIONS_BETWEEN_CHECKS)
  return unhooked(thread, resume(thread, ...))
end
coroutine.resume = safeResume

local function unwrapped(ok, ...)
  if ok then return ... end
  error((...))
end

function coroutine.wrap(body)
  local thread = create(body)
  return function(...) return unwrapped(safeResume(thread, ...)) end
end

sethook(main, check, "", INSTRUCTIONS_BETWEEN_CHECKS)

---- Memory: the collector runs a whole cycle whenever memory has doubled, and each cycle ends in a check. That reaches
---- what no hook does, such as `s = s .. s` and table.concat.

do
  local newproxy, gcinfo, javaThread = newproxy, gcinfo, running()
  local prototype = newproxy(true)
  getmetatable(prototype).__gc = function()
    newproxy(prototype)
    collectgarbage("setpause", gcinfo() < UNWATCHED_KB / 4 and 400 or 200)
    if gcinfo() > UNWATCHED_KB and running() ~= javaThread then onCollected() end
  end
  debug.getregistry().prototype = prototype -- Or what the finalizer uses would be finalized with it.
  newproxy(prototype)
  collectgarbage("setstepmul", 0)
end

function globals.collectgarbage(option, ...)
  if option == "stop" or option == "restart" or option == "setpause" or option == "setstepmul" then return 0 end
  return collectgarbage(option, ...)
end

function string.rep(text, count)
  if text == "" and tonumber(count) then return "" end
  local bytes = type(text) == "string" and #text * (tonumber(count) or 0) or 0
  if bytes > UNWATCHED_KB * 1024 then reserve(bytes) end
  return rep(text, count)
end

-- Lua's own overflows when it counts a very wide range.
function globals.unpack(t, ...)
  local first, last = ...
  if first or last then
    local low, high = tonumber(first) or 1, tonumber(last) or type(t) == "table" and #t or 0
    if not (low > -2 ^ 30 and low < 2 ^ 31 and high > -2 ^ 31 and high < 2 ^ 30) then error("too many results to unpack") end
  end
  return unpack(t, ...)
end

patterns(host)

---- Code: only source, and it sees what the script sees.

local function compile(source, name)
  if type(source) == "string" and sub(source, 1, 1) == "\27" then return nil, "attempt to load a binary chunk" end
  local chunk, problem = loadstring(source, name)
  if chunk then return setfenv(chunk, environment) end
  check()
  return nil, problem
end
globals.loadstring = compile

-- The pieces are read first: Lua's own `load` lets the collector free the chunk's name meanwhile.
function globals.load(reader, name)
  if type(reader) ~= "function" then error("bad argument #1 to 'load' (function expected, got " .. type(reader) .. ")") end
  local pieces = {}
  while true do
    local ok, piece = caught(pcall(reader))
    if not ok then return nil, piece end
    if piece == nil or piece == "" then return compile(concat(pieces), name or "=(load)") end
    if type(piece) ~= "string" and type(piece) ~= "number" then return nil, "reader function must return a string" end
    pieces[#pieces + 1] = piece
  end
end

---- The redis table.

local redis = host.redis
local forLibraries = setmetatable({ log = redis.log, register_function = host.register_function }, strict)
local major, minor, patch = match(redis.REDIS_VERSION, "(%d+)%.(%d+)%.(%d+)")
for name, value in pairs {
  LOG_DEBUG = 0, LOG_VERBOSE = 1, LOG_NOTICE = 2, LOG_WARNING = 3,
  REDIS_VERSION = redis.REDIS_VERSION, REDIS_VERSION_NUM = (major * 256 + minor) * 256 + patch,
} do
  redis[name], forLibraries[name] = value, value
end
redis.REPL_NONE, redis.REPL_AOF, redis.REPL_SLAVE, redis.REPL_REPLICA, redis.REPL_ALL = 0, 1, 2, 2, 3

local function replyMaker(make)
  return function(...)
    if select("#", ...) == 1 and type(...) == "string" then return make(...) end
    return { err = "ERR wrong number or type of arguments" }
  end
end

redis.status_reply = replyMaker(function(text) return { ok = text } end)
redis.error_reply = replyMaker(function(text)
  local code, message = match(text, "^%-?([^ ]*) ?(.*)")
  if #code + (sub(text, 1, 1) == "-" and 1 or 0) == #text then code, message = "ERR", code end
  return { err = code .. " " .. (string.match(message, "[^\r\n].*%f[\r\n%z]") or "") }
end)

if not host.register_function then
  function redis.replicate_commands() return true end
  -- There is no debugger, and these do what they do in Redis while it is off.
  function redis.breakpoint() return false end
  function redis.debug() end
end

---- The globals.

math.random, math.randomseed = host.random, host.randomseed
for name, library in pairs {
  string = string, table = table, math = math, coroutine = coroutine, os = { clock = os.clock },
  redis = redis, cjson = host.cjson, cmsgpack = host.cmsgpack, struct = host.struct, bit = host.bit,
} do
  globals[name] = frozen(library)
end
for name in gmatch("_VERSION assert error gcinfo getmetatable ipairs rawequal select tonumber tostring type", "%S+") do
  globals[name] = _G[name]
end
globals._G = environment
getmetatable("").__metatable = frozen { __index = globals.string }

local libraryGlobals = setmetatable({ redis = frozen(forLibraries) }, strict)

local function restrict(isLibrary)
  environmentMetatable.__index = isLibrary and libraryGlobals or globals
end

return environment, globals, locate, restrict, handler
