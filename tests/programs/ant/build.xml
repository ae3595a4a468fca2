<project default="all">
  <macrodef name="summarize">
    <attribute name="file"/>
    <sequential>
      <local name="sum"/>
      <checksum file="@{file}" algorithm="SHA-256" property="sum"/>
      <echo message="${sum}"/>
    </sequential>
  </macrodef>
  <target name="all">
    <mkdir dir="classes"/>
    <javac srcdir="${sources}" destdir="classes" includeantruntime="false" includes="*.java cases/S*.java"/>
    <jar destfile="kernels.jar" basedir="classes"/>
    <unzip src="kernels.jar" dest="unpacked"/>
    <concat destfile="imports.txt">
      <sort><fileset dir="${sources}" includes="**/*.java"/></sort>
      <filterchain>
        <linecontainsregexp><regexp pattern="^import "/></linecontainsregexp>
        <sortfilter/>
        <uniqfilter/>
      </filterchain>
    </concat>
    <summarize file="imports.txt"/>
  </target>
</project>
