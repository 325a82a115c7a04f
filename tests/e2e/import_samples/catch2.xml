<?xml version="1.0" encoding="UTF-8"?>
<Catch name="a">
  <Group name="a">
    <TestCase name="Sorting with a test case name that is so very long that it has to wrap over two lines of the console" filename="a.cpp" line="4">
      <Section name="small" filename="a.cpp" line="4">
        <BenchmarkResults name="a benchmark name so long that it wraps over more than the three rows that the table has for the numbers of one benchmark 10" samples="20" resamples="10" iterations="6248" clockResolution="57.6267" estimatedDuration="1.12464e+06">
          <!--All values in nano seconds-->
          <mean value="8.57732" lowerBound="8.40973" upperBound="8.84857" ci="0.95"/>
          <standardDeviation value="0.608077" lowerBound="0.278165" upperBound="0.865013" ci="0.95"/>
          <outliers variance="0.28601" lowMild="1" lowSevere="0" highMild="0" highSevere="3"/>
        </BenchmarkResults>
        <BenchmarkResults name="averyveryveryveryveryveryveryveryveryveryveryverylongword/with/slashes/in/it/and/more/of/them" samples="20" resamples="10" iterations="6376" clockResolution="57.6267" estimatedDuration="1.14768e+06">
          <!--All values in nano seconds-->
          <mean value="9.08529" lowerBound="9.01521" upperBound="9.23155" ci="0.95"/>
          <standardDeviation value="0.437879" lowerBound="0.00191034" upperBound="0.677793" ci="0.95"/>
          <outliers variance="0.142433" lowMild="0" lowSevere="0" highMild="0" highSevere="3"/>
        </BenchmarkResults>
        <BenchmarkResults name="size 100" samples="20" resamples="10" iterations="6814" clockResolution="57.6267" estimatedDuration="1.09024e+06">
          <!--All values in nano seconds-->
          <mean value="8.48436" lowerBound="8.40885" upperBound="8.63573" ci="0.95"/>
          <standardDeviation value="0.483092" lowerBound="0.37039" upperBound="0.673085" ci="0.95"/>
          <outliers variance="0.190361" lowMild="0" lowSevere="0" highMild="1" highSevere="2"/>
        </BenchmarkResults>
        <OverallResults successes="0" failures="0" expectedFailures="0"/>
      </Section>
      <OverallResult success="true"/>
    </TestCase>
    <TestCase name="Failing" filename="a.cpp" line="7">
      <BenchmarkResults name="ok" samples="20" resamples="10" iterations="4941" clockResolution="57.6267" estimatedDuration="1.08702e+06">
        <!--All values in nano seconds-->
        <mean value="11.9257" lowerBound="11.6369" upperBound="12.5613" ci="0.95"/>
        <standardDeviation value="1.68423" lowerBound="1.05602" upperBound="2.07087" ci="0.95"/>
        <outliers variance="0.633451" lowMild="3" lowSevere="0" highMild="0" highSevere="1"/>
      </BenchmarkResults>
      <BenchmarkResults name="throws">
        <failed message="boom"/>
      </BenchmarkResults>
      <BenchmarkResults name="after" samples="20" resamples="10" iterations="6563" clockResolution="57.6267" estimatedDuration="1.05008e+06">
        <!--All values in nano seconds-->
        <mean value="9.17081" lowerBound="8.79592" upperBound="9.53927" ci="0.95"/>
        <standardDeviation value="1.73872" lowerBound="1.7184" upperBound="1.75619" ci="0.95"/>
        <outliers variance="0.737774" lowMild="0" lowSevere="0" highMild="0" highSevere="4"/>
      </BenchmarkResults>
      <OverallResult success="true"/>
    </TestCase>
    <TestCase name="Late" filename="a.cpp" line="8">
      <BenchmarkResults name="late" samples="20" resamples="10" iterations="5805" clockResolution="57.6267" estimatedDuration="1.0449e+06">
        <!--All values in nano seconds-->
        <failed message="late boom"/>
      </BenchmarkResults>
      <OverallResult success="true"/>
    </TestCase>
    <OverallResults successes="0" failures="0" expectedFailures="0"/>
    <OverallResultsCases successes="3" failures="0" expectedFailures="0"/>
  </Group>
  <OverallResults successes="0" failures="0" expectedFailures="0"/>
  <OverallResultsCases successes="3" failures="0" expectedFailures="0"/>
</Catch>
