<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" tiledversion="1.8.2" name="tiles" tilewidth="64" tileheight="64" tilecount="50" columns="10">
 <image source="tiles.png" width="640" height="320"/>
 <tile id="12">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="13">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="14">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="15">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="16">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="17">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="18">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="19">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="20">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="21">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="22">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="23">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="24">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="25">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="26">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="27">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="28">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="29">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="30">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="31">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="32">
  <properties>
   <property name="cost" type="float" value="2"/>
  </properties>
 </tile>
 <tile id="33">
  <properties>
   <property name="cost" type="float" value="2"/>
  </properties>
 </tile>
 <tile id="34">
  <properties>
   <property name="cost" type="float" value="2"/>
  </properties>
 </tile>
 <tile id="35">
  <properties>
   <property name="cost" type="float" value="2"/>
  </properties>
 </tile>
 <tile id="36">
  <properties>
   <property name="cost" type="float" value="2"/>
  </properties>
 </tile>
 <tile id="37">
  <properties>
   <property name="cost" type="float" value="2"/>
  </properties>
 </tile>
 <tile id="38">
  <properties>
   <property name="cost" type="float" value="2"/>
  </properties>
 </tile>
 <tile id="39">
  <properties>
   <property name="cost" type="float" value="2"/>
  </properties>
 </tile>
 <tile id="40">
  <properties>
   <property name="cost" type="float" value="2"/>
  </properties>
 </tile>
 <tile id="41">
  <properties>
   <property name="cost" type="float" value="2"/>
  </properties>
 </tile>
 <tile id="42">
  <properties>
   <property name="cost" type="float" value="2"/>
  </properties>
 </tile>
 <tile id="43">
  <properties>
   <property name="cost" type="float" value="2"/>
  </properties>
 </tile>
 <tile id="44">
  <properties>
   <property name="cost" type="float" value="2"/>
  </properties>
 </tile>
 <tile id="45">
  <properties>
   <property name="cost" type="float" value="2"/>
  </properties>
 </tile>
 <tile id="46">
  <properties>
   <property name="cost" type="float" value="2"/>
  </properties>
 </tile>
 <tile id="47">
  <properties>
   <property name="cost" type="float" value="2"/>
  </properties>
 </tile>
 <wangsets>
  <wangset name="pools" type="edge" tile="-1">
   <wangcolor name="water" color="#4fa8e0" tile="-1" probability="1"/>
   <wangcolor name="mud" color="#8f7350" tile="-1" probability="1"/>
   <wangtile tileid="17" wangid="0,0,0,0,0,0,1,0"/>
   <wangtile tileid="18" wangid="1,0,0,0,0,0,0,0"/>
   <wangtile tileid="19" wangid="1,0,0,0,0,0,1,0"/>
   <wangtile tileid="20" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="21" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="22" wangid="1,0,1,0,0,0,0,0"/>
   <wangtile tileid="23" wangid="1,0,1,0,0,0,1,0"/>
   <wangtile tileid="24" wangid="0,0,0,0,1,0,0,0"/>
   <wangtile tileid="25" wangid="0,0,0,0,1,0,1,0"/>
   <wangtile tileid="26" wangid="1,0,0,0,1,0,0,0"/>
   <wangtile tileid="27" wangid="1,0,0,0,1,0,1,0"/>
   <wangtile tileid="28" wangid="0,0,1,0,1,0,0,0"/>
   <wangtile tileid="29" wangid="0,0,1,0,1,0,1,0"/>
   <wangtile tileid="30" wangid="1,0,1,0,1,0,0,0"/>
   <wangtile tileid="31" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="33" wangid="0,0,0,0,0,0,2,0"/>
   <wangtile tileid="34" wangid="2,0,0,0,0,0,0,0"/>
   <wangtile tileid="35" wangid="2,0,0,0,0,0,2,0"/>
   <wangtile tileid="36" wangid="0,0,2,0,0,0,0,0"/>
   <wangtile tileid="37" wangid="0,0,2,0,0,0,2,0"/>
   <wangtile tileid="38" wangid="2,0,2,0,0,0,0,0"/>
   <wangtile tileid="39" wangid="2,0,2,0,0,0,2,0"/>
   <wangtile tileid="40" wangid="0,0,0,0,2,0,0,0"/>
   <wangtile tileid="41" wangid="0,0,0,0,2,0,2,0"/>
   <wangtile tileid="42" wangid="2,0,0,0,2,0,0,0"/>
   <wangtile tileid="43" wangid="2,0,0,0,2,0,2,0"/>
   <wangtile tileid="44" wangid="0,0,2,0,2,0,0,0"/>
   <wangtile tileid="45" wangid="0,0,2,0,2,0,2,0"/>
   <wangtile tileid="46" wangid="2,0,2,0,2,0,0,0"/>
   <wangtile tileid="47" wangid="2,0,2,0,2,0,2,0"/>
  </wangset>
 </wangsets>
</tileset>
