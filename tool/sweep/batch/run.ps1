# Runs a bundle of unskip's on a device: run.ps1 RESULTS_DIR
#
# `plan.ps1` beside it sets every variable that is not set here, defines the commands, and lists the steps. This is the
# twin of run.sh, whose comments describe its functions, for Windows PowerShell 5.1 and later. One with a capital in its
# name is not called by the plan.
param([Parameter(Mandatory = $true)][string]$ResultsDirectory)
$ErrorActionPreference = 'Stop'

$root = $PSScriptRoot.Replace('\', '/')
$scratch = "$root/scratch/0"
$results = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($ResultsDirectory)
$utf8 = New-Object Text.UTF8Encoding $false
$bytewise = [Text.Encoding]::GetEncoding(28591)
$clock = [Diagnostics.Stopwatch]::StartNew()
$nothing = New-Object byte[] 0

$bundle = @{ records = 0; bytes = 0; longest = 0; worked = $false; cases = ''; caseCount = 0; failures = 0 }
$hitsOf = @{}
$listingOf = @{}

function Get-Now { [long][Math]::Floor($clock.ElapsedMilliseconds / 10) }

function Split-Lines([string]$text) { @($text -split "\r?\n" | Where-Object { $_ }) }

# A pattern that finds any of the lines.
function Get-AnyOf([string]$lines) { (Split-Lines $lines | ForEach-Object { [regex]::Escape($_) }) -join '|' }

function Read-Bytes([string]$path, [long]$most) {
    if (-not [IO.File]::Exists($path)) { return , $nothing }
    $file = [IO.File]::Open($path, 'Open', 'Read', 'ReadWrite')
    try { return , (New-Object IO.BinaryReader $file).ReadBytes([Math]::Min($file.Length, $most)) } finally { $file.Dispose() }
}

function Add-Record([string]$step, [string]$item = '-', [string]$value) {
    $shown = $run.output
    $marked = $nothing
    if ($shown.Length -gt $output_bytes) {
        $all = $bytewise.GetString($shown)
        $wanted = if ($step -ne 'list') { Get-AnyOf "$marks`n$signs" }
        $lines = [regex]::Matches($all, "(?m)^.*?(?:$wanted).*") | ForEach-Object { $_.Value + "`n" }
        $marked = $bytewise.GetBytes([string](-join $lines))
        $shown = $bytewise.GetBytes($all.Substring(0, $end_bytes) + "`n[...]`n" + $all.Substring($all.Length - $end_bytes))
    }
    if (-not $value) { $value = '-' }
    $head = $utf8.GetBytes("run $stamp $($bundle.records) $task $step $($run.status) $($run.hung) " +
        "$($run.took) $value $($shown.Length) $($marked.Length) $($run.report.Length) $($run.hits.Length) $item`n")
    $record = New-Object IO.MemoryStream
    foreach ($part in $head, $shown, $marked, $run.report, $run.hits) { $record.Write($part, 0, $part.Length) }
    $sum = [Security.Cryptography.SHA256]::Create().ComputeHash($record.ToArray())
    $tail = $utf8.GetBytes([BitConverter]::ToString($sum).Replace('-', '').ToLowerInvariant() + "`n")
    $record.Write($tail, 0, $tail.Length)
    $file = [IO.File]::Open("$results/observations", 'Append')
    try { $record.WriteTo($file) } finally { $file.Dispose() }
    $bundle.records++
    $bundle.bytes += $record.Length
}

function Reset-Run {
    try { [IO.Directory]::Delete($scratch, $true) } catch [IO.DirectoryNotFoundException] { }
    [void][IO.Directory]::CreateDirectory("$scratch/tmp")
    $script:run = @{ status = '0'; hung = 0; took = 0; output = $nothing; report = $nothing; hits = $nothing }
}

function note([string]$step, [string]$item = '-') {
    Reset-Run
    Add-Record $step $item
}

function Write-JUnit {
    [IO.File]::WriteAllText("$results/junit.xml", "<?xml version=`"1.0`" encoding=`"UTF-8`"?>`n<testsuites>`n" +
        "<testsuite name=`"unskip $target`" tests=`"$($bundle.caseCount)`" failures=`"$($bundle.failures)`">`n" +
        "$($bundle.cases)</testsuite>`n</testsuites>`n", $utf8)
}

function Get-Files {
    foreach ($area in 'build', 'source') {
        foreach ($path in [IO.Directory]::GetFileSystemEntries("$root/$area", '*', 'AllDirectories')) {
            $path.Substring($root.Length + 1).Replace('\', '/')
        }
    }
}

function remove_leftovers {
    foreach ($name in @(Get-Files)) {
        $path = "$root/$name"
        if ($sent.Contains($name) -or -not (Test-Path -LiteralPath $path)) { continue }
        if ([IO.Directory]::Exists($path)) { [IO.Directory]::Delete($path, $true) } else { Remove-Item -Force -LiteralPath $path }
    }
}

# Quotes as CommandLineToArgvW reads: backslashes are doubled only before a quote.
function Format-Argument([string]$word) { '"' + ($word -replace '(\\*)"', '$1$1\"' -replace '(\\+)\z', '$1$1') + '"' }

function Stop-Test($process) {
    try { $process.Kill($true) } catch { try { taskkill /T /F /PID $process.Id | Out-Null } catch { } }
}

function Wait-Test($process, [string]$path) {
    $reader = New-Object IO.StreamReader ([IO.File]::Open($path, 'Open', 'Read', 'ReadWrite')), $bytewise
    $deadline = (Get-Now) + 100 * $timeout
    while (-not $process.WaitForExit(200)) {
        if ($heartbeat -and $reader.ReadToEnd().Contains($heartbeat)) { $deadline = (Get-Now) + 100 * $timeout }
        if ((Get-Now) -gt $deadline -or $reader.BaseStream.Length -gt $flood_bytes) {
            $run.hung = 1
            Stop-Test $process
        }
    }
    $reader.Dispose()
}

function write_flags([string]$text) { [IO.File]::WriteAllText("$scratch/flags", $text, $utf8) }

function launch {
    $program, $directory, $words = $args
    if ($program -and -not [IO.File]::Exists($program)) {
        $run.status = 'missing'
        return
    }
    $split = [Array]::IndexOf($words, '--')
    $info = New-Object Diagnostics.ProcessStartInfo
    $info.UseShellExecute = $false
    $info.RedirectStandardInput = $info.RedirectStandardOutput = $info.RedirectStandardError = $true
    $info.WorkingDirectory = [IO.Directory]::CreateDirectory($directory).FullName
    $info.FileName = $words[$split + 1]
    if ($info.FileName -ceq 'powershell') { $info.FileName = (Get-Process -Id $PID).Path }
    $info.Arguments = @($words | Select-Object -Skip ($split + 2) | ForEach-Object { Format-Argument $_ }) -join ' '
    foreach ($name in Split-Lines $inherited) { $info.EnvironmentVariables.Remove($name) }
    foreach ($pair in $words | Select-Object -First $split) {
        $name, $text = $pair -split '=', 2
        $info.EnvironmentVariables[$name] = $text
    }

    $path = "$root/scratch/output"
    $sink = [IO.Stream]::Synchronized((New-Object IO.FileStream $path, 'Create', 'Write', 'ReadWrite', 1))
    $process = $null
    try {
        $process = [Diagnostics.Process]::Start($info)
        $process.StandardInput.Close()
        $copies = $process.StandardOutput.BaseStream.CopyToAsync($sink), $process.StandardError.BaseStream.CopyToAsync($sink)
        Wait-Test $process $path
        foreach ($copy in $copies) { [void]$copy.Wait(2000) }
        $run.status = "$($process.ExitCode)"
    } catch [ComponentModel.Win32Exception] {
        $said = $utf8.GetBytes($_.Exception.Message)
        $sink.Write($said, 0, $said.Length)
        $run.status = '127'
    } finally {
        if ($process -and -not $process.HasExited) { Stop-Test $process }
        $sink.Dispose()
    }
    $run.output = Read-Bytes $path $flood_bytes
    $run.report = Read-Bytes "$scratch/report" $file_bytes
    $run.hits = Read-Bytes "$scratch/hits" $file_bytes
}

function attempt([string]$step, [string]$item, [string]$value) {
    if ($clean) { remove_leftovers }
    $began = Get-Now
    $late = $budget -and $began + $bundle.longest -gt $budget
    if ($bundle.worked -and ($late -or $bundle.bytes / 1024 -gt $most_kilobytes)) { close_bundle 'stopped' }
    $state.last = $step, $item, $value
    $command, $test = $item -split '=', 2
    $test = "$test" -creplace "^$([regex]::Escape($dropped))"
    $first, $rest = $test -split [regex]::Escape($joint), 2
    Reset-Run
    & $command
    $run.took = (Get-Now) - $began
    $state.spent += $run.took
    if (-not $run.hung -and $step -ne 'whole' -and $run.took -gt $bundle.longest) { $bundle.longest = $run.took }
    if ($step -ne 'identify' -and $step -ne 'list') { $bundle.worked = $true }
    Add-Record $step $item $value
    $run.status -eq '0' -and -not $run.hung
}

function label([string]$name) { if ($state.jump -eq $name) { $state.jump = 'next' } }

function step {
    if ($state.jump -ne 'next') { return }
    $ifPassed, $ifFailed, $action = $args[0..2]
    $words = @($args | Select-Object -Skip 3)
    $state.jump = if (& $action @words) { $ifPassed } else { $ifFailed }
}

function needs_variable([string]$name) {
    if (Test-Path "env:$name") { return }
    [Console]::Error.WriteLine("run.ps1: set ${name}: the configuration has {env:$name}, whose value does not travel in a bundle")
    [Environment]::Exit(2)
}

function open_bundle([string]$heading) {
    [IO.File]::WriteAllText("$results/observations", "$heading`n", $utf8)
    Write-JUnit
}

function close_bundle([string]$how) {
    note 'end' $how
    remove_leftovers
    [Environment]::Exit(0)
}

function open_task { $script:state = @{ jump = 'next'; fault = ''; chosen = ''; spent = 0; began = (Get-Now) } }

function close_task {
    note 'finished'
    $failure = if ($state.fault) { "<failure message=`"$($state.fault)`"/>" }
    $seconds = [long][Math]::Floor(((Get-Now) - $state.began) / 100)
    $bundle.caseCount++
    if ($failure) { $bundle.failures++ }
    $bundle.cases += "<testcase classname=`"$suite`" name=`"$title`" time=`"$seconds`">$failure</testcase>`n"
    Write-JUnit
    [Console]::WriteLine("${suite}: $title $($state.fault)")
}

function Find-Hits([string]$labels) {
    [regex]::Matches("$($hitsOf[$suite])", "(?m)^(?:$(Get-AnyOf $labels))([^\r\n]*)") | ForEach-Object { $_.Groups[1].Value }
}

# The actions of steps. steps.h describes them.

function blame { $state.fault = if ($run.hung) { 'hung' } else { "exit status $($run.status)" } }
function has_hung { $run.hung }
function again { attempt $state.last[0] $state.last[1] $state.last[2] }
function keep_hits { hear $utf8.GetString($run.hits) }
function keep_listing { $listingOf[$suite] = $utf8.GetString($run.output) }
function hear([string]$lines) { $hitsOf[$suite] = "$($hitsOf[$suite])$lines`n" }
function was_heard([string]$labels) { @(Find-Hits $labels).Count }
function has_tests { [bool]$items }
function take_if_hit($labels, $item) { if ($utf8.GetString($run.hits) -cmatch (Get-AnyOf $labels)) { $script:items += "`n$item" } }
function choose([string]$value) { $state.chosen = $value }

function built {
    Reset-Run
    $run.status = if ([IO.File]::Exists("$root/build.status")) { [IO.File]::ReadAllText("$root/build.status").Trim() } else { 'missing' }
    $run.output = Read-Bytes "$root/build.log" $flood_bytes
    Add-Record 'build'
    $run.status -eq '0'
}

function without_deaths([string]$joiner, [int]$left) {
    for ($leftOut = @(); $left -gt 0 -and -not $run.report.Length; $left--) {
        $last = [regex]::Match($utf8.GetString($run.output), "(?:$(Get-AnyOf $marks))[^\r\n]*", 'RightToLeft').Value
        if (-not $last.StartsWith($heartbeat)) { break }
        $leftOut += $last.Substring($heartbeat.Length)
        if (attempt 'whole' "t=$($leftOut -join $joiner)") { return $true }
    }
}

function take_hitters([string]$labels, [string]$separators, [string]$forms) {
    $found = foreach ($name in Find-Hits $labels | Where-Object { $_ }) {
        $form = Split-Lines $forms | Where-Object { $name -clike $_.Split(' ')[0] } | Select-Object -First 1
        $fields = @('') + $name.Split($separators.ToCharArray())
        if ($form) { '=' + (($form.Split(' ')[1] -replace '\$(\d)', '{$1}') -f $fields) } else { "=$name" }
    }
    $script:items = @($found | Sort-Object -Unique -CaseSensitive) -join "`n"
}

function take_listed([string]$pattern, [string]$masks, [string]$indent, [string]$remark) {
    $unwanted = (Split-Lines $masks) -join '|'
    $found = foreach ($line in Split-Lines $listingOf[$suite]) {
        $line = $line -replace "$([regex]::Escape($remark)).*"
        if (-not $line.StartsWith($indent)) { $group = $line; continue }
        $name = $group + $line.Substring($indent.Length)
        try { if ($name -cmatch $pattern -and $name -cnotmatch $unwanted) { "=$name" } } catch { break }
    }
    $script:items = @($found) -join "`n"
}

function each($step, $letter, $value) { foreach ($item in Split-Lines $items) { attempt $step "$letter$item" $value } }

function rounds($step, $letter, [string]$value, [int]$least, [int]$most, [long]$time) {
    if (-not $value) { $value = $state.chosen }
    $state.spent = 0
    for ($passes = 0; $passes -lt $least -or ($passes -lt $most -and $state.spent -le $time); $passes++) {
        foreach ($item in Split-Lines $items) { if (-not (attempt $step "$letter$item" $value)) { return $false } }
    }
    $true
}

function choose_reported([string]$label, [string]$most, [string]$mark) {
    $bits = "$(Find-Hits $label | Select-Object -Last 1)".Trim()
    $state.chosen = "$mark$bits"
    $bits -and [string]::CompareOrdinal($bits, $most) -le 0
}

function Read-Rung([string]$ladder, [int]$rung) { [regex]::Match($ladders, "(?m)^$ladder $rung (.*)").Groups[1].Value.Split(' ') }

function search([string]$letter, [string]$ladder, [int]$fails, [int]$holds, [string]$relative) {
    $unit = if ($relative) { $state.chosen }
    $state.need = $null
    foreach ($item in Split-Lines $items) {
        if ($null -ne $state.need) {
            if ($state.need -eq $holds) { return }
            if (attempt 'trial' "$letter$item" "$tried$unit") { continue }
            $fails = $state.need
        }
        $state.need = $holds
        while (($middle = $fails + (($state.need - $fails) -shr 1)) -ne $fails) {
            $tried = (Read-Rung $ladder $middle)[0]
            if (attempt 'trial' "$letter$item" "$tried$unit") { $state.need = $middle } else { $fails = $middle }
        }
        $tried, $state.written = Read-Rung $ladder $state.need
    }
    if (@(Split-Lines $items).Count -gt 1 -and $state.need -ne $holds) { rounds 'trial' $letter "$tried$unit" 1 }
}

function choose_up_to([int]$rung, [string]$value) {
    $state.chosen = if ($value) { $value } else { $state.written }
    $state.need -le $rung
}

$ladders = [IO.File]::ReadAllText("$root/ladders")
foreach ($directory in $results, "$root/build", "$root/source", $scratch) { [void][IO.Directory]::CreateDirectory($directory) }
if (-not [IO.File]::Exists("$root/files")) { [IO.File]::WriteAllLines("$root/files", [string[]]@(Get-Files), $utf8) }
$sent = New-Object 'Collections.Generic.HashSet[string]'
$sent.UnionWith([IO.File]::ReadAllLines("$root/files", $utf8))
remove_leftovers
. ([ScriptBlock]::Create([IO.File]::ReadAllText("$root/plan.ps1", $utf8)))
